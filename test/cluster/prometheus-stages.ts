// What each panel must show, and under which fault.
import type { Roles } from './placement.ts';
import type { Row } from './prometheus-server.ts';

export type Shows = (row: Row) => boolean;

export interface Stage {
  /** A file in test/lab/cases. Left out, the cluster is healthy. */
  fault?: string;
  /** Applied after the fault, in a namespace that healing deletes. */
  objects?: object[];
  /** By DASHBOARD/TITLE. One row at least must fit, and under a fault none may have fitted while healthy. */
  panels: Record<string, Shows>;
  /** The summary of the alert that must page. */
  pages?: string;
}

const shows =
  (wanted: Record<string, string>, fits: (value: number) => boolean = () => true): Shows =>
  ({ labels, value }) =>
    Object.entries(wanted).every(([name, text]) => labels[name] === text) && fits(value);

const is = (wanted: number) => (value: number) => value === wanted;
const some = (value: number) => value > 0;
const low = (value: number) => value < 0.8;

const near = (wanted: number) => (value: number) => Math.abs(value / wanted - 1) < 0.01;

/** A healthy certificate with 81 of its 90 days left, for a name that needs no record. */
function issuedFor(name: string): object[] {
  const day = (offset: number): string => new Date(Date.now() + offset * 86_400_000).toISOString();
  const common = { apiVersion: 'cert-manager.io/v1', metadata: { namespace: 'shop', name: 'internal' } };
  const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: day(-9) }];
  return [
    { ...common, kind: 'Issuer', spec: { selfSigned: {} }, status: { conditions } },
    {
      ...common,
      kind: 'Certificate',
      spec: { dnsNames: [name], secretName: 'internal-tls', issuerRef: { kind: 'Issuer', name: 'internal' } },
      status: { conditions, notBefore: day(-9), notAfter: day(81), renewalTime: day(51) },
    },
  ];
}

/** Faults follow with no pause, so each one's panels rest on probes that those before it leave alone. */
export function stages({ faulty, peer }: Roles): Stage[] {
  const host = { code: 'host-record-missing', namespace: 'shop', name: 'new.example.com' };
  const upstream = { code: 'dns-upstream-timeout', severity: 'critical' };
  const overlay = { code: 'overlay-broken', severity: 'critical' };
  const certified = { namespace: 'shop', name: 'internal.example.com' };
  const node = faulty;
  return [
    {
      panels: {
        'findings/Pod to pod: round trip': shows({ node }, some),
        'findings/Oldest result': shows({ area: 'paths' }),
        'findings/Kubernetes API': shows({}, is(0)),
        'findings/Config': shows({}, is(0)),
        'findings/Dropped results': shows({ network: 'pod' }, is(0)),
        'dns/Cluster names: lookup time': shows({ node }, some),
        'dns/Ready DNS replicas': shows({}, is(2)),
        'dns/Queries a second': shows({}, some),
        'dns/Errors a second': shows({}),
        'dns/Share of the load': shows({}, some),
        'dns/Lookup time, 99th percentile': shows({ check: 'dns-cluster' }, some),
        'ingress/Cluster status': shows({}, is(0)),
      },
    },
    {
      fault: 'record-missing',
      objects: issuedFor(certified.name),
      panels: {
        'ingress/Open causes': shows({ code: host.code, scope: 'tenant' }),
        'ingress/Broken hosts': shows(host),
        'ingress/Findings over time': shows({ code: host.code }, is(1)),
        'ingress/Hosts by first broken link': shows({ state: host.code }, is(1)),
        'ingress/Broken hosts by namespace': shows({ namespace: 'shop' }, is(1)),
        'ingress/Failed host probes': shows({ result: 'broken-link' }, some),
        'ingress/Live HTTP-01 challenges': shows({ state: 'presented' }, is(1)),
        'ingress/Hosts by certificate': shows({}, is(1)),
        'ingress/Days left': shows(certified, near(81)),
        'ingress/Share of lifetime left': shows(certified, near(0.9)),
      },
    },
    {
      fault: 'upstream-silent',
      panels: {
        'dns/Open causes': shows(upstream),
        'dns/What is blamed': shows(upstream),
        'dns/Cluster status': shows({}, is(2)),
        'dns/Findings over time': shows(upstream, is(1)),
        'dns/Outside names: answered, by asking node': shows({}, low),
        "dns/Outside names: answered, by replica's node": shows({ node }, low),
        'dns/Failed lookups': shows({ check: 'dns-outside' }, some),
        'ingress/Outside names: answered, by asking node': shows({}, low),
      },
    },
    {
      fault: 'overlay-cut',
      pages: `overlay-broken on ${node}`,
      panels: {
        'findings/Open causes': shows(overlay),
        'findings/What is blamed': shows({ ...overlay, node }),
        'findings/Cluster status': shows({}, is(2)),
        'findings/Findings over time': shows(overlay, is(1)),
        'findings/Pod to pod: answered, by sender': shows({ node }, low),
        'findings/Pod to pod: answered, by receiver': shows({ node }, low),
        'findings/Failed path probes': shows({ check: 'echo-pod', result: 'timeout' }, some),
        'findings/Agents silent or relayed': shows({ node, network: 'pod', state: 'relayed' }),
        'dns/Cluster names: answered, by asking node': shows({ node }, low),
        "dns/Cluster names: answered, by replica's node": shows({ node }, low),
      },
    },
    {
      fault: 'node-path-blocked',
      panels: {
        'findings/Host to host: answered, by sender': shows({ node: peer }, (value) => value < 0.9),
        'findings/Host to host: answered, by receiver': shows({ node }, low),
        'findings/Agents reporting': shows({}, low),
        'findings/Agents silent or relayed': shows({ node, network: 'host', state: 'silent' }),
        'findings/Coverage': shows({ area: 'paths' }, low),
      },
    },
  ];
}
