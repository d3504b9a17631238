// The body of a notification, as plain JSON or in Slack's form.
import { randomUUID } from 'node:crypto';
import { plain } from '../../core/basics/text.ts';
import { count, list } from '../../core/basics/words.ts';
import type { Finding } from '../../core/report/report.ts';

export const FORMATS = ['slack', 'json'] as const;
export type Format = (typeof FORMATS)[number];

export interface Notice {
  event: 'opened' | 'cleared';
  at: string;
  finding: Finding;
}

const LISTED = { slack: 10, json: 100 };
const MAX_BLAMED = 100;
// Slack refuses a block of over 3,000 characters.
const MAX_BLOCK_LENGTH = 2900;

/** Where not all fit, the gravest are kept, and still in their order. */
function choose(notices: Notice[], limit: number): Notice[] {
  const rank = ({ finding }: Notice): number => 2 * +(finding.scope === 'tenant') + +(finding.severity !== 'critical');
  const kept = new Set(notices.toSorted((a, b) => rank(a) - rank(b)).slice(0, limit));
  return notices.filter((notice) => kept.has(notice));
}

/** Slack reads links and mentions between angle brackets, and some of its imitators also read a bare @channel. */
function inert(text: string): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return escaped.replaceAll('@', '@\u2060');
}

function titleOf({ event, finding }: Notice): string {
  return `${event === 'opened' ? finding.severity.toUpperCase() : 'CLEARED'} ${finding.code}`;
}

function blockOf(notice: Notice): string {
  const { nodes, names, summary, fix, since, code } = notice.finding;
  const blamed = list([...nodes, ...names]);
  const more =
    notice.event === 'opened'
      ? [summary, `Fix: ${fix}`, `Since ${since}. Read more with: whydns runbook ${code}`]
      : [`Open from ${since} to ${notice.at}.`];
  return [`${titleOf(notice)}${blamed && `: ${blamed}`}`, ...more].map((line) => plain(line)).join('\n');
}

/** Only plain_text blocks hold the cluster's text, since Slack formats and links nothing in those. */
function forSlack(listed: Notice[], omitted: number, cluster: string | undefined) {
  const heading = `whydns${cluster ? ` in ${cluster}` : ''}`;
  const rest = omitted > 0 ? [`And ${count(omitted, 'more change')}. See them with: whydns history`] : [];
  return {
    text: inert(`${heading}: ${list(listed.map(titleOf))}`),
    mrkdwn: false,
    blocks: [heading, ...listed.map(blockOf), ...rest].map((text) => ({
      type: 'section',
      text: {
        type: 'plain_text',
        text: inert(text)
          .slice(0, MAX_BLOCK_LENGTH)
          .replace(/[\ud800-\udbff]$/, ''),
        emoji: false,
      },
    })),
  };
}

export function messageOf(notices: Notice[], format: Format, cluster: string | undefined): string {
  const listed = choose(notices, LISTED[format]);
  const omitted = notices.length - listed.length;
  if (format === 'slack') return JSON.stringify(forSlack(listed, omitted, cluster));
  const events = listed.map(({ finding, ...notice }) => ({
    ...notice,
    finding: {
      ...finding,
      nodes: finding.nodes.slice(0, MAX_BLAMED),
      names: finding.names.slice(0, MAX_BLAMED),
      objects: undefined,
    },
  }));
  return JSON.stringify({ id: randomUUID(), cluster, events, omitted });
}
