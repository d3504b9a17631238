// Prints the result of one getaddrinfo call, its duration in milliseconds, and the addresses.
#define _GNU_SOURCE
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>

static long long now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static const char *result_of(int error) {
  if (error == 0) return "found";
  if (error == EAI_AGAIN) return "try-again";
  if (error == EAI_NONAME) return "not-found";
#ifdef EAI_NODATA
  if (error == EAI_NODATA) return "not-found";
#endif
  return "other-error";
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  struct addrinfo hints = {.ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM}, *list = NULL;
  long long start_ms = now_ms();
  int error = getaddrinfo(argv[1], NULL, &hints, &list);
  printf("%s %lld", result_of(error), now_ms() - start_ms);
  for (struct addrinfo *each = error ? NULL : list; each; each = each->ai_next) {
    char address[128];
    if (getnameinfo(each->ai_addr, each->ai_addrlen, address, sizeof address, NULL, 0, NI_NUMERICHOST)) return 1;
    printf(" %s", address);
  }
  return 0;
}
