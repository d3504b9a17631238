// Admission webhooks and aggregated APIs, as they are registered.
import type { V1APIService, V1ValidatingWebhookConfiguration } from '@kubernetes/client-node';
import type { Webhook } from '../../core/cluster/ports.ts';
import { canonical, nameOf, type Wire } from './objects/wire.ts';

const HTTPS_PORT = 443;
const WEBHOOKS_PER_OBJECT = 100;

/** `service` is `namespace/name`. Of a URL only the host and port are kept, since its path may hold a secret. */
export type Callee = { port: number } & ({ service: string } | { host: string });
export type WebhookRecord = Omit<Webhook, 'backends' | 'calledAt'> & { callee: Callee };

interface ClientConfig {
  service?: { namespace?: string; name?: string; port?: number };
  url?: string;
}

function calleeOf({ service, url = '' }: ClientConfig): Callee | undefined {
  if (service) return { service: `${service.namespace}/${service.name}`, port: service.port ?? HTTPS_PORT };
  if (!URL.canParse(url)) return undefined;
  const { hostname, port } = new URL(url);
  return { host: canonical(hostname.replace(/^\[|\]$/g, '')), port: Number(port) || HTTPS_PORT };
}

/** Both kinds of configuration have the fields that are read here. */
export function slimWebhooks(kind: Exclude<Webhook['kind'], 'APIService'>) {
  return (configuration: Wire<V1ValidatingWebhookConfiguration>): WebhookRecord[] =>
    (configuration.webhooks ?? []).slice(0, WEBHOOKS_PER_OBJECT).flatMap((webhook) => {
      const callee = calleeOf(webhook.clientConfig);
      const failurePolicy = webhook.failurePolicy === 'Ignore' ? 'Ignore' : 'Fail';
      // One without rules is never called.
      if (!callee || !webhook.rules?.length) return [];
      return { kind, object: nameOf(configuration), name: webhook.name, failurePolicy, callee };
    });
}

/** The API server serves an APIService that names no Service by itself. */
export function slimApiService(api: Wire<V1APIService>): WebhookRecord[] | undefined {
  const callee = calleeOf({ service: api.spec?.service });
  const available = api.status?.conditions?.some(({ type, status }) => type === 'Available' && status === 'True');
  const name = nameOf(api);
  return callee && [{ kind: 'APIService', object: name, name, available: available || undefined, callee }];
}
