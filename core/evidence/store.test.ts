import { expect, test } from 'vitest';
import { createRandom } from '../../test/model/random.ts';
import { atOnce } from '../basics/steps.ts';
import { inspect } from '../ingress/links/inspect.ts';
import { fetched, inspectStaged, issuing, NAME, OWN, observation } from '../ingress/links/test-observations.ts';
import { echoProbe } from '../kinds/echo.ts';
import { LiveSeries } from './live-series.ts';
import { addSample, createEvidenceStore } from './store.ts';

const echo = (node, address = '10.0.0.1') =>
  echoProbe({ node: 'n1', network: 'pod' }, { node, network: 'pod', address, port: 9053 }, 'udp');
const planned = (...probes) => [probes.map((probe) => ({ probe, everyMs: 5000, rotating: false }))];

function storeWith(...runs) {
  const store = createEvidenceStore();
  atOnce(store.setPlan(planned(echo('n2'))));
  for (const [at, ending] of runs) store.record(echo('n2'), { at, ending, rttMs: 1 });
  return { store, series: () => store.series.get(echo('n2').id) };
}

test('a run of failures outlasts the bounded window', () => {
  const { series } = storeWith(...Array.from({ length: 100 }, (_, at) => [at, 'timeout']));
  expect(series()).toMatchObject({ failures: 100, failingSince: 0 });
  expect(series().samples).toHaveLength(12);
});

test('runs count in the order in which they began', () => {
  expect(storeWith([2, 'answered'], [1, 'timeout']).series()).toMatchObject({ failures: 0, lastOkAt: 2 });
  const lateSuccess = storeWith([1, 'timeout'], [3, 'timeout'], [2, 'answered']);
  expect(lateSuccess.series()).toMatchObject({ failures: 1, failingSince: 3 });
});

test("a replaced pod starts afresh, and its predecessor's late timeout is ignored", () => {
  const { store, series } = storeWith([1, 'timeout']);
  atOnce(store.setPlan(planned(echo('n2', '10.0.0.2'))));
  store.record(echo('n2'), { at: 2, ending: 'timeout' });
  expect(series()).toMatchObject({ samples: [], failures: 0 });
});

test('a planned series goes with the plan, and a follow-up when it is forgotten', () => {
  const { store } = storeWith();
  store.admit(echo('n3'));
  store.forgetFollowUp(echo('n2').id);
  expect(store.series.size).toBe(2);
  atOnce(store.setPlan([]));
  expect([...store.series.keys()]).toEqual([echo('n3').id]);
  store.forgetFollowUp(echo('n3').id);
  expect(store.series.size).toBe(0);
});

test('a large store keeps few runs of a quiet probe, and all of one that is hurried as a control', () => {
  const store = createEvidenceStore();
  const probes = Array.from({ length: 10_001 }, (_, index) => echo(`n${index}`));
  atOnce(store.setPlan(planned(...probes)));
  const [steady, hurried] = probes;
  for (let run = 1; run <= 10; run++) {
    store.record(steady, { at: run * 5000, ending: 'answered', rttMs: run });
    store.record(hurried, { at: run * 1000, ending: 'answered', rttMs: run });
  }
  const kept = ({ id }) => store.series.get(id).samples.map(({ rttMs }) => rttMs);
  expect(kept(steady)).toEqual([7, 8, 9, 10]);
  expect(kept(hurried)).toHaveLength(10);
});

test('a series of a large store reads the same as a plain one, whichever runs it has folded', () => {
  const random = createRandom(1);
  let counted = 0;
  const store = createEvidenceStore(() => counted++);
  const [probe, ...others] = Array.from({ length: 10_002 }, (_, index) => echo(`n${index}`));
  atOnce(store.setPlan(planned(probe, ...others)));
  const plain = { probe, everyMs: 5000, failures: 0, samples: [] };
  const seldom = () => random() < 0.015;
  let [at, more, hint] = [100_000, { responder: 'a' }, undefined];
  for (let run = 0; run < 1500; run++) {
    at += seldom() ? -2000 : seldom() || seldom() ? 10 : 4000;
    if (seldom()) more = { responder: `${run}` };
    const sample = { at, rttMs: random() + (seldom() ? 60 : 0), more, detail: seldom() ? 'odd' : undefined };
    const fault = seldom() ? 'timeout' : undefined;
    hint = store.record(probe, { ...sample, ending: fault ?? 'answered' }, seldom() ? undefined : hint);

    const isQuiet = [...plain.samples, { ...sample, fault }].every((each) => !each.fault && each.rttMs < 50);
    if (isQuiet && at - plain.samples.at(-4)?.at >= 15_000) plain.samples = plain.samples.slice(-3);
    addSample(plain, { ...sample, fault });
    expect({ ...hint }).toEqual(plain);
    const runs = [];
    LiveSeries.eachRun(hint, (rttMs, fault, at) => runs.push([rttMs, fault, at]));
    expect(runs).toEqual(plain.samples.map(({ rttMs, fault, at }) => [rttMs, fault, at]));
  }
  expect(counted).toBe(1500);
});

test('a run that comes with a series which the plan has dropped is ignored', () => {
  let counted = 0;
  const store = createEvidenceStore(() => counted++);
  const [probe, ...others] = Array.from({ length: 10_002 }, (_, index) => echo(`n${index}`));
  const [rest] = planned(...others);
  atOnce(store.setPlan([...planned(probe), rest]));
  const hint = store.record(probe, { at: 1, ending: 'answered', rttMs: 1 });
  atOnce(store.setPlan([rest]));
  expect(store.record(probe, { at: 2, ending: 'answered', rttMs: 1 }, hint)).toBeUndefined();
  expect(counted).toBe(1);
});

test('runs that come between the steps of a diagnosis are recorded after it, in order', () => {
  const { store, series } = storeWith([1, 'timeout']);
  const steps = store.holdStill(
    (function* () {
      yield;
      return series().failures;
    })(),
  );
  steps.next();
  store.record(echo('n2'), { at: 2, ending: 'timeout', rttMs: 1 });
  expect(atOnce(steps)).toBe(1);
  expect(series().failures).toBe(2);
  store.record(echo('n2'), { at: 3, ending: 'timeout', rttMs: 1 });
  expect(series().failures).toBe(3);
});

test('a response that comes too late does not heal a broken redirect, and a sound one does', () => {
  const { probe } = inspectStaged({ host: { acme: issuing() } }).chain;
  const store = createEvidenceStore();
  atOnce(store.setPlan(planned(probe)));
  const away = { status: 301, location: `https://${NAME}/` };
  const failuresAfter = (at, ...fetches) => {
    store.record(probe, { at, ending: 'answered', rttMs: 1, host: observation({ fetches }) });
    return store.series.get(probe.id).failures;
  };
  expect(failuresAfter(1, fetched(OWN, [away, {}]))).toBe(1);
  expect(failuresAfter(2, fetched(OWN, [away, { ending: 'timeout' }]))).toBe(1);
  expect(failuresAfter(3, fetched(OWN, [{ body: 'exact' }]), fetched('11.0.0.2', [{ ending: 'timeout' }]))).toBe(0);
});

test("a bot filter that we saw go is not taken for one that only the CA meets, in a sweep's store too", () => {
  const caError = `403 urn:ietf:params:acme:error:unauthorized: Invalid response from http://${NAME}/x: 403`;
  const { probe } = inspectStaged({ host: { acme: { ...issuing(), challenge: undefined, caError } } }).chain;
  function codeAfter(store, at, statusAsCa) {
    const gets = (status) => fetched(OWN, [{ status }]);
    const host = observation({ fetches: [{ ...gets(404), asSelfCheck: gets(404), asCa: gets(statusAsCa) }] });
    store.admit(probe);
    store.record(probe, { at, rttMs: 1, ending: 'answered', host });
    return inspect(probe, host).broken?.code;
  }
  const steady = createEvidenceStore();
  expect(codeAfter(steady, 1, 404)).toBe('acme-path-blocked');
  expect(codeAfter(steady, 2, 403)).toBe('acme-path-blocked');
  expect(codeAfter(createEvidenceStore(undefined, steady.series), 3, 404)).toBe('certificate-not-issued');
  for (const at of [4, 5, 6, 7]) expect(codeAfter(steady, at, 404)).toBe('certificate-not-issued');
});
