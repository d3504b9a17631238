// As much of RFC 8555 as it takes to order a certificate and hear how its challenge ends.
import { setTimeout as sleep } from 'node:timers/promises';
import { calculateJwkThumbprint, exportJWK, FlattenedSign, generateKeyPair } from 'jose';
import { Agent, fetch, type Response } from 'undici';

const POLL_MS = 25;
const START_ATTEMPTS = 1000;

export interface Ruling {
  status: string;
  error?: { detail: string };
}

export interface Challenge {
  token: string;
  key: string;
  validate(): Promise<Ruling>;
}

export type Order = (name: string, method?: 'http-01' | 'dns-01') => Promise<Challenge>;

interface Authorization {
  challenges: (Ruling & { type: string; url: string; token: string })[];
}

type Directory = Record<'newNonce' | 'newAccount' | 'newOrder', string>;

async function awaitDirectory(url: string, dispatcher: Agent): Promise<Directory> {
  for (let attempt = 1; ; attempt++) {
    try {
      return (await (await fetch(url, { dispatcher })).json()) as Directory;
    } catch (error) {
      if (attempt === START_ATTEMPTS) throw error;
      await sleep(POLL_MS);
    }
  }
}

/** Makes an account, and resolves to the function that places an order. */
export async function createAcmeClient(directoryUrl: string, ca: Buffer): Promise<Order> {
  const dispatcher = new Agent({ connect: { ca } });
  const directory = await awaitDirectory(directoryUrl, dispatcher);
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const jwk = await exportJWK(publicKey);
  const thumbprint = await calculateJwkThumbprint(jwk);
  let kid: string | undefined;

  async function post(url: string, payload?: object): Promise<Response> {
    const nonce = (await fetch(directory.newNonce, { method: 'HEAD', dispatcher })).headers.get('replay-nonce');
    const jws = await new FlattenedSign(Buffer.from(payload ? JSON.stringify(payload) : ''))
      .setProtectedHeader({ alg: 'ES256', nonce, url, ...(kid ? { kid } : { jwk }) })
      .sign(privateKey);
    const headers = { 'content-type': 'application/jose+json' };
    const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(jws), dispatcher });
    if (!response.ok) throw new Error(`${url}: ${await response.text()}`);
    return response;
  }
  const call = async <Body>(url: string, payload?: object): Promise<Body> =>
    (await (await post(url, payload)).json()) as Body;

  kid = (await post(directory.newAccount, { termsOfServiceAgreed: true })).headers.get('location') ?? undefined;

  return async (name, method = 'http-01') => {
    const identifiers = [{ type: 'dns', value: name }];
    const order = await call<{ authorizations: [string] }>(directory.newOrder, { identifiers });
    const { challenges } = await call<Authorization>(order.authorizations[0]);
    const challenge = challenges.find(({ type }) => type === method);
    if (!challenge) throw new Error(`No ${method} challenge for ${name}.`);
    return {
      token: challenge.token,
      key: `${challenge.token}.${thumbprint}`,
      async validate() {
        let ruling = await call<Ruling>(challenge.url, {});
        while (ruling.status === 'pending' || ruling.status === 'processing') {
          await sleep(POLL_MS);
          ruling = await call<Ruling>(challenge.url);
        }
        return ruling;
      },
    };
  };
}
