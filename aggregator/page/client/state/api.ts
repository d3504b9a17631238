// URLs are relative, so that the page also works below a proxy's path.
const TOKEN_KEY = 'whydns-token';
const READ_TIMEOUT_MS = 8000;
// A sweep's deadline grows with the configured timeout.
const SWEEP_TIMEOUT_MS = 120_000;

/** The aggregator, or a proxy before it, answered with an error. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

function restoreToken(): string {
  try {
    return sessionStorage.getItem(TOKEN_KEY) ?? '';
  } catch {
    return '';
  }
}

let token = restoreToken();

export const hasToken = (): boolean => token !== '';

export function setToken(value: string): void {
  token = value;
  try {
    sessionStorage.setItem(TOKEN_KEY, value);
  } catch {
    // Where storage is turned off, the token lasts until a reload.
  }
}

async function call<T>(path: string, timeoutMs: number, init: RequestInit = {}): Promise<T> {
  const headers: Record<string, string> = token ? { 'X-Whydns-Token': token } : {};
  const response = await fetch(`api/v1/${path}`, { ...init, headers, signal: AbortSignal.timeout(timeoutMs) });
  if (response.ok) return response.json();
  const body: { error?: string } = await response.json().catch(() => ({}));
  throw new Refusal(response.status, body.error ?? `The answer was HTTP ${response.status}.`);
}

export const read = <T>(path: string): Promise<T> => call(path, READ_TIMEOUT_MS);

export const post = <T>(path: string, body: object): Promise<T> =>
  call(path, SWEEP_TIMEOUT_MS, { method: 'POST', body: JSON.stringify(body) });
