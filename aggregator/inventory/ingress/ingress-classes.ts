import type { V1IngressClass } from '@kubernetes/client-node';
import { nameOf, type Wire } from '../objects/wire.ts';
import { textOf } from './objects.ts';

export interface IngressClassRecord {
  name: string;
  controller?: string;
  isDefault: boolean;
}

export function slimIngressClass(object: Wire<V1IngressClass>): IngressClassRecord {
  return {
    name: nameOf(object),
    controller: textOf(object.spec?.controller),
    isDefault: object.metadata?.annotations?.['ingressclass.kubernetes.io/is-default-class'] === 'true',
  };
}
