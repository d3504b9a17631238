openapi: 3.1.0
info:
  title: whydns
  version: v1
  description: The aggregator's HTTP API; api.md explains it. New codes and fields may appear, so ignore unknown ones.
  license: { name: Apache-2.0, identifier: Apache-2.0 }
servers:
  - url: http://localhost:8080
    description: Through kubectl port-forward, which needs no token unless the aggregator is on the host network
  - url: http://whydns.whydns:8080
    description: Inside the cluster
security:
  - bearer: []
  - header: []

paths:
  /:
    get:
      operationId: getPage
      summary: The page
      responses:
        "200": { $ref: "#/components/responses/Page" }
        "401": { $ref: "#/components/responses/Page" }
  /healthz:
    get:
      operationId: getHealth
      summary: Whether the aggregator runs
      security: []
      responses:
        "200": { $ref: "#/components/responses/Text" }
  /readyz:
    get:
      operationId: getReadiness
      summary: Whether it serves, which it does even while the Kubernetes API is out of reach
      security: []
      responses:
        "200": { $ref: "#/components/responses/Text" }
  /metrics:
    get:
      operationId: getMetrics
      summary: Prometheus metrics
      security: []
      responses:
        "200": { $ref: "#/components/responses/Text" }
  /api/v1/report:
    get:
      operationId: getReport
      summary: The report from continuous probing
      responses:
        "200": { $ref: "#/components/responses/Report" }
        "401": { $ref: "#/components/responses/Unauthorized" }
  /api/v1/history:
    get:
      operationId: getHistory
      summary: Findings that have cleared, blips and changes, each with the newest first
      parameters:
        - {
            name: since,
            in: query,
            description: "A length such as 2h, or a time in ISO 8601",
            schema: { type: string },
          }
      responses:
        "200":
          description: They are kept across a restart
          content: { application/json: { schema: { $ref: "#/components/schemas/History" } } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
  /api/v1/evidence:
    get:
      operationId: getEvidence
      summary: Everything that the diagnosis rests on
      parameters:
        - name: finding
          in: query
          description: A finding's id, or ID@SINCE. It gives the evidence and the report from when that opened
          schema: { type: string }
        - name: sweep
          in: query
          description: The id of a finished complete sweep that was started with evidence=true
          schema: { type: string }
        - { $ref: "#/components/parameters/TrimTo" }
        - { $ref: "#/components/parameters/Gzip" }
      responses:
        "200":
          description: The evidence, with no credentials in it
          content:
            application/json: { schema: { $ref: "#/components/schemas/Evidence" } }
            application/gzip: {}
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404":
          description: No evidence is kept for that finding or sweep
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
        "429": { $ref: "#/components/responses/Busy" }
  /api/v1/sweeps:
    get:
      operationId: listSweeps
      summary: The progress of running sweeps
      parameters:
        - name: id
          in: query
          description: Of a sweep that was started with wait=false. It keeps that one alive, and adds its report once it has ended
          schema: { type: string }
      responses:
        "200":
          description: At most four
          content: { application/json: { schema: { $ref: "#/components/schemas/Sweeps" } } }
        "401": { $ref: "#/components/responses/Unauthorized" }
    post:
      operationId: sweep
      summary: Probe now, and answer with a report
      parameters:
        - {
            name: id,
            in: query,
            description: To find it among the running sweeps,
            schema: { type: string, maxLength: 64 },
          }
        - { name: evidence, in: query, description: Adds the sweep's evidence, schema: { type: boolean } }
        - name: wait
          in: query
          description: With false, a complete sweep answers at once and goes on by itself. It then needs an id
          schema: { type: boolean, default: true }
        - { $ref: "#/components/parameters/TrimTo" }
        - { $ref: "#/components/parameters/Gzip" }
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/SweepRequest" } } }
      responses:
        "200":
          description: The report, or with wait=false the running sweeps
          content:
            application/json:
              schema: { anyOf: [{ $ref: "#/components/schemas/Report" }, { $ref: "#/components/schemas/Sweeps" }] }
            application/gzip: {}
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "409": { $ref: "#/components/responses/Paused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Busy" }
  /api/v1/sweeps/stop:
    post:
      operationId: stopSweep
      summary: Stop a complete sweep early, so that it reports what it has found
      parameters:
        - { name: id, in: query, required: true, schema: { type: string } }
      responses:
        "200":
          description: The same as a GET of the sweeps with this id
          content: { application/json: { schema: { $ref: "#/components/schemas/Sweeps" } } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404":
          description: No complete sweep has this id
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
  /api/v1/explain:
    post:
      operationId: explain
      summary: One name's search walk, as a pod would make it
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ExplainRequest" } } }
      responses:
        "200":
          description: The measured queries, and what each resolver makes of them
          content: { application/json: { schema: { $ref: "#/components/schemas/Explanation" } } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "409": { $ref: "#/components/responses/Paused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Busy" }
        "503": { $ref: "#/components/responses/NoAgent" }
  /api/v1/reach:
    post:
      operationId: reach
      summary: The path from a pod to a Service, name or URL, hop by hop
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ReachRequest" } } }
      responses:
        "200":
          description: The hops, and the finding of the first broken one
          content: { application/json: { schema: { $ref: "#/components/schemas/Reach" } } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "409": { $ref: "#/components/responses/Paused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Busy" }
        "503": { $ref: "#/components/responses/NoAgent" }
  /api/v1/network:
    get:
      operationId: getNetwork
      summary: The health of nodes, DNS replicas and the paths between them
      parameters:
        - { name: q, in: query, description: Part of a node's name, schema: { type: string } }
      responses:
        "200":
          description: Every node in brief, and the worst matches in full
          content: { application/json: { schema: { $ref: "#/components/schemas/Network" } } }
        "401": { $ref: "#/components/responses/Unauthorized" }
  /api/v1/hosts:
    get:
      operationId: getHosts
      summary: Ingress hosts and their chains
      parameters:
        - { name: q, in: query, description: Part of a host's name or namespace, schema: { type: string } }
      responses:
        "200":
          description: A tally of all, and the worst matches in full
          content: { application/json: { schema: { $ref: "#/components/schemas/Hosts" } } }
        "401": { $ref: "#/components/responses/Unauthorized" }

  /api/v1/runbooks:
    get:
      operationId: getRunbooks
      summary: The runbooks of the causes
      parameters:
        - { name: code, in: query, description: Only this runbook and with its text, schema: { type: string } }
      responses:
        "200":
          description: The list is empty for an unknown code
          content:
            application/json:
              schema:
                type: object
                required: [runbooks]
                properties:
                  runbooks:
                    type: array
                    items:
                      type: object
                      required: [code, summary]
                      properties:
                        code: { type: string }
                        summary: { type: string }
                        text: { type: string, description: Markdown }
        "401": { $ref: "#/components/responses/Unauthorized" }

components:
  parameters:
    TrimTo:
      name: trimTo
      in: query
      description: Leaves out of the evidence what matters least, to make it about this many bytes. Ignored with finding
      schema: { type: integer, minimum: 1 }
    Gzip:
      name: gzip
      in: query
      description: Sends an answer that holds evidence as a gzip file
      schema: { type: boolean }
  securitySchemes:
    bearer: { type: http, scheme: bearer, description: The key api-token of the Secret whydns-keys }
    header:
      {
        type: apiKey,
        in: header,
        name: X-Whydns-Token,
        description: The same token. The API server's proxy passes only this on,
      }

  responses:
    Page:
      description: One HTML document with no data in it. After a 401 it asks for the token
      content: { text/html: { schema: { type: string } } }
    Text:
      description: Plain text
      content: { text/plain: { schema: { type: string } } }
    Report:
      description: The report
      content: { application/json: { schema: { $ref: "#/components/schemas/Report" } } }
    BadRequest:
      description: The body is not valid
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Unauthorized:
      description: No valid token, and not a port-forward
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Paused:
      description: The config pauses all probing
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    TooLarge:
      description: The body is over 256 KiB
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Busy:
      description: Four are running already, or evidence is being sent to someone else
      headers: { Retry-After: { schema: { type: integer } } }
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    NoAgent:
      description: No agent that could ask is reporting
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }

  schemas:
    Texts: { type: array, items: { type: string } }
    Time: { type: string, format: date-time }
    Severity: { enum: [critical, warning, info] }
    Status: { enum: [healthy, degraded, unknown] }
    Error:
      type: object
      required: [error]
      properties:
        error: { type: string }
        field: { type: string, examples: ["names[0]"] }

    Report:
      type: object
      required: [generatedAt, version, source, status, agents, findings, notChecked, coverage]
      properties:
        generatedAt: { $ref: "#/components/schemas/Time" }
        version: { type: string }
        source: { enum: [continuous, sweep] }
        complete: { type: boolean, description: Only in a complete sweep. Whether it ran all that can be probed }
        verdict:
          { $ref: "#/components/schemas/Status", description: The worst of status and the answers. Only with asked }
        asked:
          type: array
          description: Only in a sweep that was given nodes, names or namespaces
          items: { $ref: "#/components/schemas/Answer" }
        status: { $ref: "#/components/schemas/Status" }
        checked: { type: string, description: What was checked. Only while the status is healthy }
        doubts: { $ref: "#/components/schemas/Texts", description: Why the status is unknown. Only while it is }
        agents:
          type: object
          required: [expected, reporting]
          properties: { expected: { type: integer }, reporting: { type: integer } }
        network:
          type: object
          description: The network plugin and the Service proxy. What is not known is left out
          properties:
            plugin: { type: string, examples: [flannel] }
            tunnel: { type: string, examples: [VXLAN, none] }
            needs: { type: string, examples: [UDP 8472] }
            proxy: { type: string, examples: [kube-proxy] }
            proxyMode: { type: string, examples: [iptables] }
        findings: { type: array, items: { $ref: "#/components/schemas/Finding" } }
        dnsReplicas: { type: array, maxItems: 50, items: { $ref: "#/components/schemas/ReplicaLoad" } }
        notChecked:
          type: array
          items:
            type: object
            required: [check, reason, nodes, names]
            properties:
              check: { type: string }
              reason: { type: string }
              nodes: { $ref: "#/components/schemas/Texts" }
              names: { $ref: "#/components/schemas/Texts" }
        coverage:
          type: object
          required: [paths, clusterDns, outside, services, nodeNames, hosts, configured]
          additionalProperties:
            type: object
            required: [planned, checked, oldestSeconds]
            properties: { planned: { type: integer }, checked: { type: integer }, oldestSeconds: { type: integer } }
        evidence: { $ref: "#/components/schemas/Evidence" }
    ReplicaLoad:
      type: object
      required: [name, address]
      properties:
        name: { type: string }
        address: { type: string }
        node: { type: string }
        queriesPerSecond: { type: number }
        errorsPerSecond: { type: number }
        share: { type: number, description: "Of all replicas' queries, while all of them are known" }
        notChecked: { type: string, description: Why its load is not known }
    Answer:
      type: object
      required: [kind, name, status, summary, findings]
      properties:
        kind: { enum: [node, name, namespace] }
        name: { type: string }
        status: { $ref: "#/components/schemas/Status" }
        summary: { type: string }
        advice: { type: string }
        resolvedTo: { type: array, maxItems: 32, items: { type: string }, description: What a pod's lookup gave }
        findings: { type: array, maxItems: 100, items: { type: string }, description: The ids of those that bear on it }
        unchecked:
          type: array
          maxItems: 500
          description: The names of a namespace that have no usable result
          items: { type: string }
        empty: { const: true, description: The namespace holds nothing to check or does not exist }
    Finding:
      type: object
      required: [id, code, severity, scope, nodes, names, summary, evidence, fix, runbook, since, confirmedAt]
      properties:
        id: { type: string }
        code: { type: string, examples: [overlay-broken] }
        severity: { $ref: "#/components/schemas/Severity" }
        muted:
          type: object
          description: A muted finding counts as info. This holds the severity that it would have
          required: [reason, severity]
          properties:
            reason: { type: string }
            until: { $ref: "#/components/schemas/Time" }
            severity: { $ref: "#/components/schemas/Severity" }
        scope: { enum: [cluster, tenant] }
        namespace: { type: string }
        objects:
          type: array
          items:
            type: object
            required: [kind, apiVersion, namespace, name, uid]
            properties:
              kind: { type: string }
              apiVersion: { type: string }
              namespace: { type: string }
              name: { type: string }
              uid: { type: string }
        families:
          type: array
          description: In a dual-stack cluster, the address families in which the fault was found
          items: { enum: [IPv4, IPv6] }
        nodes: { $ref: "#/components/schemas/Texts" }
        names: { $ref: "#/components/schemas/Texts" }
        summary: { type: string }
        evidence: { type: array, maxItems: 32, items: { type: string } }
        fix: { type: string }
        commands:
          type: array
          maxItems: 6
          description: Shell commands that run as pasted. Those that only look come first
          items: { type: string }
        runbook: { type: string }
        since: { $ref: "#/components/schemas/Time" }
        confirmedAt: { $ref: "#/components/schemas/Time" }
        until: { $ref: "#/components/schemas/Time", description: When it cleared. Only in the history }
    History:
      type: object
      required: [findings]
      properties:
        findings: { type: array, maxItems: 100, items: { $ref: "#/components/schemas/Finding", required: [until] } }
        blips: { type: array, maxItems: 100, items: { $ref: "#/components/schemas/Blip" } }
        changes: { type: array, maxItems: 200, items: { $ref: "#/components/schemas/Change" } }
        replayable:
          type: array
          description: The findings whose evidence is kept
          items:
            type: object
            required: [id, since]
            properties: { id: { type: string }, since: { type: string, format: date-time } }
    Blip:
      type: object
      description: A failure that was too short to become a finding
      required: [since, until, summary, share, nodes, paths, examples]
      properties:
        since: { type: string, format: date-time }
        until: { type: string, format: date-time }
        summary: { type: string }
        share: { type: number, description: "Of the paths that were tried, the share that failed" }
        nodes: { type: array, items: { type: string } }
        paths:
          type: array
          items:
            type: object
            properties: { check: { type: string }, failed: { type: integer }, tried: { type: integer } }
        examples: { type: array, items: { type: string } }
        cause:
          type: object
          description: The likely cause, where one fits
          properties: { code: { type: string }, summary: { type: string } }
    Change:
      type: object
      required: [at, kind, part, name, summary]
      properties:
        at: { type: string, format: date-time }
        kind: { enum: [corefile, rollout, scale, node-joined, node-left, node-rebooted] }
        part: { enum: [dns, proxy, plugin, node] }
        name: { type: string }
        summary: { type: string }
        nodes: { type: array, items: { type: string } }
        diff: { type: string, description: Of a Corefile. Words that may be credentials are left out }
        notBefore: { type: string, format: date-time, description: Set where it happened unseen between this and `at` }
    Evidence:
      type: object
      description: For whydns to read back. What the parts hold is not a public interface
      required: [formatVersion, now, startedAt, sweep, settings, inventory, agents, series]
      properties:
        formatVersion: { const: 1 }
        now: { type: number, description: Milliseconds since 1970 }
        startedAt: { type: number }
        sweep: { type: boolean }
        sweptSince: { type: number }
        settings: { type: object }
        inventory: { type: object }
        agents: { type: array, items: { type: object } }
        series: { type: array, items: { type: object } }
        precedents: { type: object }
        changes: { type: array, items: { $ref: "#/components/schemas/Change" } }
        report: { $ref: "#/components/schemas/Report", description: Only with the parameter finding }
        leftOut:
          type: object
          description: Only with the parameter trimTo. It counts older samples, and whole probes that passed or failed
          required: [samples, passing, failing]
          properties: { samples: { type: integer }, passing: { type: integer }, failing: { type: integer } }
        suspectServices: { type: array, items: { type: object } }

    SweepRequest:
      type: object
      additionalProperties: false
      properties:
        nodes: { type: array, maxItems: 500, items: { type: string } }
        names: { type: array, maxItems: 500, items: { type: string } }
        namespaces: { type: array, maxItems: 500, items: { type: string } }
        complete: { type: boolean, description: It takes as long as the budgets need to reach every name }
    Sweeps:
      type: object
      required: [running]
      properties:
        report: { $ref: "#/components/schemas/Report", description: "Of the sweep with that id, once it has ended" }
        running:
          type: array
          items:
            type: object
            required: [id, startedAt, planned, done, undecided]
            properties:
              id: { type: string }
              startedAt: { $ref: "#/components/schemas/Time" }
              planned: { type: integer }
              done: { type: integer }
              undecided: { type: integer }
              stage: { enum: [probing, confirming], description: Only a complete sweep has this and the next two }
              secondsLeft: { type: integer }
              failing: { $ref: "#/components/schemas/Texts", description: Up to five names whose probes have failed }

    DnsPolicy: { enum: [ClusterFirst, ClusterFirstWithHostNet, Default, None] }
    Resolver: { enum: [glibc, musl, go] }
    Outcome:
      enum:
        [addresses, nxdomain, nodata, cname-only, lame, servfail, refused, notimp, formerr, timeout, port-unreachable]
    ExplainRequest:
      type: object
      description: A name, and the fields of a pod that decide how it is looked up
      required: [name]
      additionalProperties: false
      properties:
        name: { type: string }
        node: { type: string }
        namespace: { type: string, default: default }
        hostNetwork: { type: boolean, default: false }
        dnsPolicy: { $ref: "#/components/schemas/DnsPolicy", default: ClusterFirst }
        dnsConfig:
          type: object
          properties:
            nameservers: { type: array, maxItems: 3, items: { type: string } }
            searches: { type: array, maxItems: 32, items: { type: string } }
            options:
              type: array
              maxItems: 32
              items: { type: object, required: [name], properties: { name: { type: string }, value: { type: string } } }
        hostAliases:
          type: array
          maxItems: 256
          items:
            type: object
            required: [ip]
            properties: { ip: { type: string }, hostnames: { type: array, maxItems: 256, items: { type: string } } }
    ReachRequest:
      type: object
      required: [target]
      additionalProperties: false
      properties:
        target: { type: string, description: "HOST:PORT, a URL, an address with a port, or a Service with one port" }
        udp: { type: boolean, default: false }
        otherPorts:
          type: array
          description: Further ports of an address. With any, each port is tried once, and the path is not judged.
          maxItems: 3
          items: { type: integer, minimum: 1, maximum: 65535 }
        node: { $ref: "#/components/schemas/ExplainRequest/properties/node" }
        namespace: { $ref: "#/components/schemas/ExplainRequest/properties/namespace" }
        hostNetwork: { $ref: "#/components/schemas/ExplainRequest/properties/hostNetwork" }
        dnsPolicy: { $ref: "#/components/schemas/ExplainRequest/properties/dnsPolicy" }
        dnsConfig: { $ref: "#/components/schemas/ExplainRequest/properties/dnsConfig" }
        hostAliases: { $ref: "#/components/schemas/ExplainRequest/properties/hostAliases" }
    Reach:
      type: object
      required: [generatedAt, status, summary, hops, findings, notChecked, notes, measurement]
      properties:
        generatedAt: { $ref: "#/components/schemas/Time" }
        status: { $ref: "#/components/schemas/Status" }
        summary: { type: string }
        hops: { type: array, items: { $ref: "#/components/schemas/Hop" } }
        findings: { type: array, items: { $ref: "#/components/schemas/Finding" } }
        notChecked: { $ref: "#/components/schemas/Report/properties/notChecked" }
        notes: { $ref: "#/components/schemas/Texts" }
        measurement: { type: object, description: "What the agents saw, for the command. Its fields may change." }
    Hop:
      type: object
      required: [name, state, summary]
      properties:
        name:
          description: Only the command's --inside gives pod-network.
          enum:
            [
              name,
              service,
              endpoints,
              egress-policy,
              ingress-policy,
              pod-network,
              service-rules,
              network,
              backends,
              tls,
              http,
            ]
        state: { enum: [ok, broken, unknown, not-checked] }
        basis: { enum: [measured, derived] }
        from: { type: string, description: "Where it was measured, or what it was derived from" }
        summary: { type: string }
        details: { $ref: "#/components/schemas/Texts" }
    Explanation:
      type: object
      required:
        [
          name,
          namespace,
          hostNetwork,
          dnsPolicy,
          generatedAt,
          status,
          node,
          resolvConf,
          waitMs,
          queries,
          lookups,
          notes,
          findings,
        ]
      properties:
        name: { type: string }
        namespace: { type: string }
        hostNetwork: { type: boolean }
        dnsPolicy: { $ref: "#/components/schemas/DnsPolicy" }
        generatedAt: { $ref: "#/components/schemas/Time" }
        status: { $ref: "#/components/schemas/Status" }
        node: { type: string }
        resolvConf: { type: string }
        nameserver:
          type: object
          description: The first of resolvConf, and where its queries really arrive
          required: [address, kind, backends]
          properties:
            address: { type: string }
            kind: { enum: [service, node-cache, other] }
            service:
              type: object
              required: [namespace, name, selector]
              properties:
                namespace: { type: string }
                name: { type: string }
                selector: { type: object, additionalProperties: { type: string } }
            backends:
              type: array
              items:
                type: object
                required: [address, onHost, ports]
                properties:
                  address: { type: string }
                  pod: { type: string }
                  node: { type: string }
                  onHost: { type: boolean }
                  ports:
                    type: object
                    properties:
                      UDP: { type: integer }
                      TCP: { type: integer }
        waitMs: { type: number }
        queries: { type: array, items: { $ref: "#/components/schemas/Query" } }
        lookups: { type: array, items: { $ref: "#/components/schemas/Lookup" } }
        notes: { $ref: "#/components/schemas/Texts" }
        findings: { type: array, items: { $ref: "#/components/schemas/Finding" } }
    Query:
      type: object
      required: [name, type, server, attempts, sentBy]
      properties:
        name: { type: string }
        type: { enum: [A, AAAA] }
        server: { type: string }
        attempts:
          type: array
          items:
            type: object
            required: [outcome, ms, addresses]
            properties:
              outcome: { $ref: "#/components/schemas/Outcome" }
              ms: { type: number }
              addresses: { $ref: "#/components/schemas/Texts" }
              cname: { type: string }
              detail: { type: string }
        notMeasured: { type: string }
        sentBy: { type: array, items: { $ref: "#/components/schemas/Resolver" } }
    Lookup:
      type: object
      required: [resolver, result, addresses, fromHostsFile, queries, ms, steps]
      properties:
        resolver: { $ref: "#/components/schemas/Resolver" }
        result: { enum: [found, not-found, try-again, wrong-answer, unknown] }
        addresses: { $ref: "#/components/schemas/Texts" }
        foundAs: { type: string }
        fromHostsFile: { type: boolean }
        queries: { type: integer }
        ms: { type: number }
        steps:
          type: array
          items:
            type: object
            required: [name, type, server, outcome, startMs, ms]
            properties:
              name: { type: string }
              type: { enum: [A, AAAA] }
              server: { type: string }
              outcome: { $ref: "#/components/schemas/Outcome" }
              startMs: { type: number }
              ms: { type: number }

    Health: { enum: [failing, suspect, unknown, ok] }
    Tally:
      type: object
      required: [failing, suspect, unknown, ok]
      additionalProperties: { type: integer }
    PathTallies:
      type: object
      required: [pod, host, dns]
      additionalProperties: { $ref: "#/components/schemas/Tally" }
    Network:
      type: object
      required: [tally, paths, map, matching, nodes, replicaCount, replicas]
      properties:
        tally: { $ref: "#/components/schemas/Tally" }
        paths: { $ref: "#/components/schemas/PathTallies" }
        map:
          type: array
          maxItems: 5000
          items:
            type: object
            required: [name, health]
            properties: { name: { type: string }, health: { $ref: "#/components/schemas/Health" } }
        matching: { type: integer }
        nodes: { type: array, maxItems: 20, items: { $ref: "#/components/schemas/Node" } }
        replicaCount: { type: integer }
        replicas:
          type: array
          maxItems: 50
          items:
            type: object
            required: [name, address, health, askers]
            properties:
              name: { type: string }
              address: { type: string }
              node: { type: string }
              health: { $ref: "#/components/schemas/Health" }
              queriesPerSecond: { type: number }
              errorsPerSecond: { type: number }
              share: { type: number, description: "Of all replicas' queries, while all of them are known" }
              notChecked: { type: string, description: Why its load is not known }
              askers: { $ref: "#/components/schemas/Tally" }
    Node:
      type: object
      required: [name, health, blamed, tallies, paths]
      properties:
        name: { type: string }
        health: { $ref: "#/components/schemas/Health" }
        blamed: { type: boolean }
        blamedFor: { type: array, items: { type: string }, description: The codes of the findings that name it }
        onlyReplica: { type: boolean, description: They name it only as the place of a DNS replica }
        gap: { type: string, description: Why it cannot be fully checked }
        tallies: { $ref: "#/components/schemas/PathTallies" }
        paths:
          type: array
          maxItems: 48
          items:
            type: object
            required: [kind, from, to, health, faults]
            properties:
              kind: { enum: [pod, host, dns] }
              from: { type: string }
              to: { type: string }
              health: { $ref: "#/components/schemas/Health" }
              faults: { $ref: "#/components/schemas/Texts" }
              rttMs: { type: number }
    Hosts:
      type: object
      required: [tally, matching, hosts]
      properties:
        tally: { $ref: "#/components/schemas/Tally" }
        matching: { type: integer }
        hosts: { type: array, maxItems: 20, items: { $ref: "#/components/schemas/Host" } }
    Host:
      type: object
      required: [name, namespace, health, steps]
      properties:
        name: { type: string }
        namespace: { type: string }
        health: { $ref: "#/components/schemas/Health" }
        checkedAt: { $ref: "#/components/schemas/Time" }
        problem:
          type: object
          required: [code, summary, fix]
          properties: { code: { type: string }, summary: { type: string }, fix: { type: string } }
        note: { type: string, description: Why it fails with no finding or with a muted one }
        certificateExpiresAt: { $ref: "#/components/schemas/Time" }
        steps:
          type: array
          items:
            type: object
            required: [name, health, lines]
            properties:
              name: { enum: [object, address, record, connection, challenge, certificate, backend] }
              health: { enum: [failing, suspect, unknown, ok, none] }
              lines: { $ref: "#/components/schemas/Texts" }
