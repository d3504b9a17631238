import type { Requirement, Selector } from '../cluster/network-policy.ts';
import { all, not, type Truth } from './truth.ts';

export interface Labels {
  known: Record<string, string>;
  /** False where the object could not be read, and may have more. */
  complete: boolean;
}

function meets({ known, complete }: Labels, { key, operator, values = [] }: Requirement): Truth {
  const value = Object.hasOwn(known, key) ? known[key] : undefined;
  if (value === undefined && !complete) return undefined;
  const isIn = value !== undefined && values.includes(value);
  if (operator === 'In' || operator === 'NotIn') return operator === 'In' ? isIn : not(isIn);
  if (operator === 'Exists' || operator === 'DoesNotExist') return (operator === 'Exists') === (value !== undefined);
  return undefined;
}

/** An empty or absent selector selects everything. */
export function selects({ matchLabels = {}, matchExpressions = [] }: Selector = {}, labels: Labels): Truth {
  const exact = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  return all([...exact, ...matchExpressions].map((requirement) => meets(labels, requirement)));
}
