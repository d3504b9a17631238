import type { PolicyFacts } from '../../policy/facts.ts';
import type { Dial } from './measurement.ts';

interface Container {
  ports?: { name?: string; containerPort: number; protocol?: string }[];
}

/** What is read of a pod. */
export interface ReachPod {
  metadata?: { namespace?: string; name?: string; labels?: Record<string, string> };
  spec?: { nodeName?: string; hostNetwork?: boolean; containers?: Container[]; initContainers?: Container[] };
  status?: { podIPs?: { ip: string }[] };
}

/** What only the command can read, with the caller's credentials. */
export interface CallerFacts {
  /** Unset where the caller is an ordinary pod of a namespace. */
  pod?: ReachPod;
  /** The pods at the destination, or else why they could not be read. Unset for an outside address. */
  pods?: ReachPod[] | string;
  /** To the other ports that a refusing backend declares. */
  otherPorts?: Dial[];
  policies?: PolicyFacts;
}
