// Writes to the lab's API server as its admin. Works only on a host of the lab.
import { existsSync, readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';

export const API = { host: '192.168.77.10', port: 6443 };

/** An object that exists already is no error. */
export type Write = (method: 'POST' | 'PUT' | 'PATCH', path: string, body: object) => Promise<void>;

export function connectAdmin(lab: string): Write {
  if (!existsSync('/run/lab-host')) throw new Error('This runs only inside the lab.');
  const [ca, cert, key] = ['pki/ca.crt', 'admin.crt', 'admin.key'].map((file) => readFileSync(`${lab}/${file}`));
  const agent = new Agent({ keepAlive: true, ca, cert, key });
  return (method, path, body) =>
    new Promise((resolve, reject) => {
      const headers = { 'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json' };
      request({ ...API, agent, method, path, headers }, async (response) => {
        const { statusCode = 0 } = response;
        const chunks = await response.toArray();
        if (statusCode < 300 || statusCode === 409) resolve();
        else reject(new Error(`${method} ${path}: ${Buffer.concat(chunks)}`));
      })
        .on('error', reject)
        .end(JSON.stringify(body));
    });
}
