import { once } from 'node:events';
import { createServer } from 'node:http';
import { create } from '@bufbuild/protobuf';
import { expect, onTestFinished, test } from 'vitest';
import { ProbeSchema, Reason, Reload } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { createDialer } from '../basics/dialer.ts';
import { runProbe } from '../runner/run-probe.ts';
import { addToTotals, createLoadHistory } from './load-history.ts';
import { createReloadHistory } from './reload-history.ts';

async function serve(respond, loads = createLoadHistory()) {
  const server = createServer((request, response) => (request.url === '/metrics' ? respond(response) : response.end()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const target = { address: '127.0.0.1', port: server.address().port };
  const probe = create(ProbeSchema, { ...target, timeoutMs: 20_000, kind: { case: 'reload', value: {} } });
  const self = { reloads: createReloadHistory(), loads };
  return () => runProbe(probe, createDialer(), undefined, self);
}

test('follows a bad Corefile and its repair, and stops reading after the metrics of CoreDNS', async () => {
  let text = '';
  const run = await serve((response) => response.write(`${text}go_goroutines 9\n`));
  const after = async (failed, hash) => {
    text = `coredns_reload_failed_total ${failed}\ncoredns_reload_version_info{hash="md5",value="${hash}"} 1\n`;
    return (await run()).reload;
  };
  expect([await after(0, 'a'), await after(1, 'b'), await after(1, 'b'), await after(1, 'a')]).toEqual([
    Reload.LOADED,
    Reload.FAILED,
    Reload.FAILED,
    Reload.LOADED,
  ]);
});

test('gives up on a response that never ends, and reports nothing of it', async () => {
  const run = await serve((response) => response.write('secret'.repeat(400_000)));
  const outcome = await run();
  expect(outcome).toMatchObject({ reason: Reason.ANSWERED, reload: undefined });
  expect(JSON.stringify(outcome)).not.toContain('secret');
});

test('a failure that nobody watched may have been repaired since', () => {
  const history = createReloadHistory();
  expect(history('a', { failed: 1, tried: 'x' }, 0)).toBe(Reload.UNSURE);
  expect(history('a', { failed: 2, tried: 'y' }, 600_000)).toBe(Reload.UNSURE);
  expect(history('a', { failed: 3, tried: 'z' }, 610_000)).toBe(Reload.FAILED);
  expect(history('a', { failed: 0, tried: '' }, 620_000)).toBe(Reload.LOADED);
});

const PAGES = {
  '1.6': `coredns_dns_request_count_total{proto="udp"} 1.5e+06
coredns_dns_request_count_total{proto="tcp"} 7
coredns_dns_request_type_count_total{type="A"} 99
coredns_dns_response_rcode_count_total{rcode="NOERROR",zone="."} 50
coredns_dns_response_rcode_count_total{rcode="SERVFAIL",zone="."} 3
coredns_forward_healthcheck_failure_count_total{to="10.0.0.2:53"} 2
coredns_forward_max_concurrent_reject_count_total 4
coredns_forward_request_duration_seconds_count{to="10.0.0.2:53"} 9
`,
  '1.12': `# HELP coredns_dns_requests_total Counter of requests 1
coredns_dns_requests_total{type="A"} 1.5e+06
coredns_dns_requests_total{type="AAAA"} 7
coredns_dns_responses_total{plugin="",rcode="SERVFAIL",zone="."} 3
coredns_forward_max_concurrent_rejects_total 4
coredns_proxy_healthcheck_failures_total{proxy_name="forward",to="10.0.0.2:53"} 2
coredns_proxy_request_duration_seconds_bucket{le="+Inf"} 9
coredns_proxy_request_duration_seconds_count{proxy_name="forward"} 9
`,
};

test.each(Object.entries(PAGES))('sums the counters under the names of CoreDNS %s', async (_, page) => {
  const wanted = { queries: 1_500_007, servfail: 3, rejected: 4, failedHealthChecks: 2, upstreamReplies: 9 };
  const totals = {};
  addToTotals(totals, page);
  expect(totals).toEqual(wanted);
  const history = createLoadHistory();
  history('127.0.0.1', {}, 0);
  const run = await serve(
    (response) => response.end(page),
    (address, read) => history(address, read, 10_000),
  );
  expect((await run()).load).toMatchObject({ ...wanted, spanMs: 10_000 });
});

test('load is measured over at least 3 s, and never across a restart or a long gap', () => {
  const history = createLoadHistory();
  const at = (seconds, queries) => history('a', { queries }, seconds * 1000);
  expect([at(0, 100), at(1, 200)]).toEqual([undefined, undefined]);
  expect(at(3, 400)).toMatchObject({ spanMs: 3000, queries: 300 });
  expect(at(4, 450)).toMatchObject({ spanMs: 3000, queries: 250 });
  expect(at(14, 300)).toBeUndefined();
  expect(at(24, 330)).toMatchObject({ spanMs: 10_000, queries: 30 });
  expect(at(900, 999)).toBeUndefined();
});
