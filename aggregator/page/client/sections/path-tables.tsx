import type { VNode } from 'preact';
import type { Path, PathKind } from '../../paths.ts';
import { WORDS } from '../parts/look.ts';
import { Marked } from '../parts/marks.tsx';
import { Table } from '../parts/table.tsx';

const pairOf = ({ from, to }: Path): string => `${from} → ${to}`;

function PathResult({ path }: { path?: Path }): VNode {
  if (!path) return <Marked look="none" text="not probed" />;
  const passing = path.rttMs === undefined ? 'passes' : `passes, ${path.rttMs.toFixed(1)} ms`;
  return <Marked look={path.health} text={path.health === 'ok' ? passing : path.faults.join(', ') || WORDS.unknown} />;
}

/** Pod and host side by side, since their contrast tells the overlay from the network beneath it. */
export function PathTables({ paths }: { paths: Path[] }): VNode {
  if (paths.length === 0) return <p class="quiet">No path to or from this node is probed.</p>;
  const echoes = paths.filter(({ kind }) => kind !== 'dns');
  const queries = paths.filter(({ kind }) => kind === 'dns');
  const echo = (pair: string, kind: PathKind): Path | undefined =>
    echoes.find((path) => path.kind === kind && pairOf(path) === pair);
  return (
    <>
      {echoes.length > 0 && (
        <Table headings={['Pair', 'Pod network', 'Host network']}>
          {[...new Set(echoes.map(pairOf))].map((pair) => (
            <tr key={pair}>
              <td>{pair}</td>
              <td>
                <PathResult path={echo(pair, 'pod')} />
              </td>
              <td>
                <PathResult path={echo(pair, 'host')} />
              </td>
            </tr>
          ))}
        </Table>
      )}
      {queries.length > 0 && (
        <Table headings={['To replica', 'Query']}>
          {queries.map((path) => (
            <tr>
              <td>{path.to}</td>
              <td>
                <PathResult path={path} />
              </td>
            </tr>
          ))}
        </Table>
      )}
    </>
  );
}
