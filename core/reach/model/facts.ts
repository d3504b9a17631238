import type { PolicyFacts } from '../../policy/facts.ts';
import type { KubePod } from '../../services/pods.ts';
import type { Dial, Visit } from './measurement.ts';

interface Container {
  ports?: { name?: string; containerPort: number; protocol?: string }[];
}

/** What is read of a pod. */
export interface ReachPod {
  metadata?: { namespace?: string; name?: string; labels?: Record<string, string> };
  spec?: { nodeName?: string; hostNetwork?: boolean; containers?: Container[]; initContainers?: Container[] };
  status?: { podIPs?: { ip: string }[] };
}

/** Tries that say nothing about the network are left out. */
export interface InsideFacts {
  /** To the addresses that the agent tried. */
  dials: Dial[];
  /** To the addresses that the target has for the pod. */
  atHost?: Dial[];
  web?: Visit;
  /** The mesh whose proxy took the pod's connections. There are no dials then. */
  mesh?: string;
}

/** What only the command can read, with the caller's credentials. */
export interface CallerFacts {
  /** Unset where the caller is an ordinary pod of a namespace. */
  pod?: ReachPod;
  /** The backends' pods that did not answer or, where there is no backend, all of the namespace's. Unset if unread. */
  pods?: KubePod[];
  /** To the other ports that a refusing backend declares. */
  otherPorts?: Dial[];
  /** What the pod itself saw. A dial here takes the place of the agent's to the same address and port. */
  inside?: InsideFacts;
  policies?: PolicyFacts;
}
