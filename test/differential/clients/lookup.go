// Prints the result of one LookupHost call, its duration in milliseconds, and the addresses.
package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"
)

func main() {
	start := time.Now()
	addresses, err := net.LookupHost(os.Args[1])
	result := "found"
	var dnsError *net.DNSError
	if errors.As(err, &dnsError) && dnsError.IsNotFound {
		result = "not-found"
	} else if err != nil {
		result = "try-again"
	}
	fmt.Println(result, time.Since(start).Milliseconds(), strings.Join(addresses, " "))
}
