import type { Figures } from './measure.ts';

interface Row {
  what: string;
  target: string;
  /** Undefined where its phase was not run. */
  cell(figures: Figures): { text: string; met?: boolean } | undefined;
}

const CONSTANT_SERIES = 500;

const TURN_TARGET = '100 ms at 1,000, 250 ms at 5,000';
const CUT_TARGET = '12 s at 1,000, 20 s at 5,000';

const turnMs = ({ nodes }: Figures): number => (nodes <= 1000 ? 100 : 250);
const cutSeconds = ({ nodes }: Figures): number => (nodes <= 1000 ? 12 : 20);
const atMost = (value: number | undefined, limit: number, unit: string, digits: number): ReturnType<Row['cell']> =>
  value === undefined ? undefined : { text: `${value.toFixed(digits)}${unit}`, met: value <= limit };
const within = (phase: { seconds?: number } | undefined, limit: number): ReturnType<Row['cell']> =>
  phase && (atMost(phase.seconds, limit, ' s', 1) ?? { text: 'never', met: false });
const most = ({ usage }: Figures, key: 'peakMiB' | 'blockMs' | 'busyBlockMs' | 'machineLoad'): number =>
  Math.max(...Object.values(usage).map((each) => each[key]));

function rowsFor(all: Figures[]): Row[] {
  const base = all.find(({ nodes }) => nodes === 500);
  const [baseCores, baseMiB] = [base?.usage.steady?.cores, base && most(base, 'peakMiB')];
  return [
    {
      what: 'CPU, steady',
      target: '0.4 cores, or 1.5 times the floor',
      cell: ({ usage, floor }) => atMost(usage.steady?.cores, Math.max(0.4, 1.5 * (floor?.cores ?? 0)), '', 3),
    },
    { what: 'Peak resident memory', target: '1,024 MiB', cell: (of) => atMost(most(of, 'peakMiB'), 1024, ' MiB', 0) },
    {
      what: 'The floor: a bare TLS and HTTP/2 server with those streams',
      target: '',
      cell: ({ floor }) => floor && { text: `${floor.cores.toFixed(3)}, ${floor.peakMiB.toFixed(0)} MiB` },
    },
    {
      what: 'CPU against 500 nodes',
      target: '12 times',
      cell: ({ usage }) => atMost(baseCores && usage.steady && usage.steady.cores / baseCores, 12, '', 1),
    },
    {
      what: 'Memory against 500 nodes',
      target: '12 times',
      cell: (of) => atMost(baseMiB && most(of, 'peakMiB') / baseMiB, 12, '', 1),
    },
    {
      what: 'Longest turn of the event loop, steady',
      target: TURN_TARGET,
      cell: (of) => atMost(of.usage.steady?.blockMs, turnMs(of), ' ms', 0),
    },
    {
      what: 'The same, in any phase',
      target: TURN_TARGET,
      cell: (of) => atMost(most(of, 'blockMs'), turnMs(of), ' ms', 0),
    },
    {
      what: 'The same, less waits for a core',
      target: TURN_TARGET,
      cell: (of) => atMost(most(of, 'busyBlockMs'), turnMs(of), ' ms', 0),
    },
    { what: 'Lost overlay named', target: CUT_TARGET, cell: (of) => within(of.overlay, cutSeconds(of)) },
    {
      what: 'The same, on a node with a replica',
      target: CUT_TARGET,
      cell: (of) => within(of.replica, cutSeconds(of)),
    },
    {
      what: 'Sweep',
      target: '10 s at 1,000, 30 s at 5,000',
      cell: ({ sweep, nodes }) => within(sweep, nodes <= 1000 ? 10 : 30),
    },
    {
      what: 'Its coverage',
      target: 'all paths and cluster DNS',
      cell: ({ sweep }) =>
        sweep && {
          text: Object.entries(sweep.coverage)
            .filter(([, { planned }]) => planned > 0)
            .map(([area, { checked, planned }]) => `${area} ${checked}/${planned}`)
            .join(', '),
          met: [sweep.coverage.paths, sweep.coverage.clusterDns].every(({ checked, planned }) => checked === planned),
        },
    },
    {
      what: 'Complete sweep',
      target: 'complete and healthy',
      cell: ({ complete: swept }) =>
        swept && { text: `${swept.seconds.toFixed(0)} s`, met: swept.complete === true && swept.status === 'healthy' },
    },
    { what: 'Whole after a restart', target: '60 s', cell: ({ restart }) => within(restart, 60) },
    {
      what: 'The same, in a flood of handshakes',
      target: '',
      cell: ({ flood }) =>
        flood && { text: `${flood.seconds?.toFixed(1) ?? 'never'} s; ${flood.answered} of ${flood.tried} answered` },
    },
    {
      what: 'False findings',
      target: 'none',
      cell: ({ falseFindings }) => ({ text: falseFindings.join(', ') || 'none', met: falseFindings.length === 0 }),
    },
    {
      what: 'Series a node',
      target: '20, plus a constant',
      cell: ({ steady, nodes }) =>
        steady && { text: (steady.series / nodes).toFixed(1), met: steady.series <= 20 * nodes + CONSTANT_SERIES },
    },
    {
      what: 'Each scrape',
      target: '',
      cell: ({ steady }) => steady && { text: `${steady.scrapeSeconds.map((each) => each.toFixed(2)).join(', ')} s` },
    },
    {
      what: 'The slowest scrape',
      target: '0.25 s',
      cell: ({ steady }) => atMost(steady && Math.max(...steady.scrapeSeconds), 0.25, ' s', 2),
    },
    {
      what: '/api/v1/network, /api/v1/hosts',
      target: '',
      cell: ({ steady }) =>
        steady && { text: `${steady.networkSeconds.toFixed(2)} s, ${steady.hostsSeconds.toFixed(2)} s` },
    },
    {
      what: 'Plan updates when a node is replaced',
      target: 'not every plan',
      cell: ({ change, nodes }) => atMost(change?.planUpdates, nodes / 5, '', 0),
    },
    {
      what: "The machine's load average, at most",
      target: '',
      cell: (of) => ({ text: most(of, 'machineLoad').toFixed(1) }),
    },
  ];
}

export function tableOf(all: Figures[]): string {
  const head = ['What', 'Target', ...all.map(({ nodes }) => `${nodes.toLocaleString('en')} nodes`), 'Met'];
  const rows = rowsFor(all).flatMap(({ what, target, cell }) => {
    const cells = all.map(cell);
    const verdicts = cells.flatMap((each) => each?.met ?? []);
    const met = verdicts.length === 0 ? '' : verdicts.includes(false) ? 'no' : 'yes';
    return cells.some(Boolean) ? [[what, target, ...cells.map((each) => each?.text ?? ''), met]] : [];
  });
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
