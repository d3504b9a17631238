import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ELSEWHERE, PRIVATE_ADDRESS, siteOf } from './network.ts';
import { type SetUp, SOLVER } from './set-ups.ts';

function server(listen: string, body: string | undefined): string {
  return body === undefined ? '' : `server { listen ${listen};\n${body} }`;
}

/** Returns once it listens. It ends with the sandbox. */
export function startNginx(directory: string, setUps: SetUp[]): void {
  const sites = setUps.flatMap(({ http, https, listenFlags = '' }, index) => {
    const { address } = siteOf(index);
    return [server(`${address}:80 ${listenFlags}`, http), server(`${address}:443 ssl`, https)];
  });
  const elsewhere = [ELSEWHERE.address, PRIVATE_ADDRESS].flatMap((address) =>
    ['80', '443 ssl', '8080'].map((port) => server(`${address}:${port}`, SOLVER)),
  );
  const config = `pid nginx.pid; error_log nginx.log; events { worker_connections 1024; }
    http {
      access_log off; ssl_certificate cert.pem; ssl_certificate_key key.pem;
      ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`).join(' ')}
      ${[...sites, ...elsewhere].join('\n')}
    }`;
  writeFileSync(join(directory, 'nginx.conf'), config);
  execFileSync('nginx', ['-p', directory, '-c', 'nginx.conf'], { stdio: ['ignore', 'ignore', 'inherit'] });
}
