// Finds the agent that can stand in for a pod.

import { HttpError } from '../api/http-error.ts';
import { plain } from '../basics/text.ts';
import type { AgentState } from '../cluster/agent-state.ts';
import type { Network } from '../cluster/inventory.ts';
import type { Situation } from '../loop/world.ts';
import type { Finding } from '../report/report.ts';
import { isActive, memberAt } from '../topology/topology.ts';
import { templateOf } from './pod-files.ts';
import type { ExplainRequest } from './request.ts';

export interface Vantage {
  /** On the pod's node and network. */
  agent: AgentState;
  /** The resolv.conf that the pod's starts from. */
  template: string;
}

/** Or else the network whose agent is lacking. */
function vantageOn(node: string, request: ExplainRequest, { topology }: Situation): Vantage | Network {
  const network = request.hostNetwork ? 'host' : 'pod';
  const agent = memberAt(topology, node, network)?.state;
  if (!agent?.reporting) return network;
  const source = templateOf(request);
  if (!source) return { agent, template: '' };
  // The file of an agent that has since gone quiet is as good.
  const template = memberAt(topology, node, source)?.state?.facts.resolvConf;
  return template === undefined ? source : { agent, template };
}

export function findVantage(request: ExplainRequest, situation: Situation, findings: Finding[]): Vantage {
  const { node } = request;
  const { inventory, topology } = situation;
  if (inventory.noHostAgents && (request.hostNetwork || templateOf(request) === 'host')) {
    throw new HttpError(
      503,
      "whydns is installed without host agents, so it cannot ask for a pod that uses its node's network or resolver.",
    );
  }
  if (node === undefined) {
    for (const each of [...topology.nodes.keys()].sort()) {
      const vantage = vantageOn(each, request, situation);
      if (typeof vantage !== 'string') return vantage;
    }
    throw new HttpError(503, 'No node has an agent that reports and can ask for such a pod. Run whydns status.');
  }

  const info = inventory.nodes.find(({ name }) => name === node);
  if (!info && !inventory.loaded) throw new HttpError(503, "whydns has not read the cluster's nodes yet.");
  if (!info) throw new HttpError(400, `${JSON.stringify(plain(node, 80))} is no node of this cluster`, 'node');
  if (!isActive(info)) {
    const state = info.unsupported ?? (info.ready ? 'being removed' : 'not Ready');
    throw new HttpError(503, `${node} is ${state}, so whydns cannot ask from there.`);
  }
  const vantage = vantageOn(node, request, situation);
  if (typeof vantage !== 'string') return vantage;
  const cause = findings.find(({ nodes }) => nodes.includes(node));
  const hint = cause ? `Open there is ${cause.code}: ${cause.summary}` : 'Run whydns status to see why.';
  throw new HttpError(503, `The ${vantage} agent on ${node} does not report, so whydns cannot ask from there. ${hint}`);
}
