import type { HttpResult } from '../../probes/outcome.ts';
import type { HopJudge, HopVerdict, Path } from '../model/result.ts';
import { HTTP_NO_ANSWER, HTTP_SERVER_ERROR, URL_SCHEME_WRONG } from './codes.ts';
import { WANTS_CLIENT_CERTIFICATE } from './tls.ts';
import { urlOf } from './url.ts';
import { failed, notConnected, notTried, passed, type SeenVisit, schemeFix, undecided, visitOf } from './visit.ts';

const FROM_A_PROXY = [502, 503, 504];
/** These refuse only the form of whydns's request. */
const NOT_IMPLEMENTED = [501, 505];

const SILENCES: Record<string, string> = {
  timeout: 'takes the connection, but gives no HTTP answer in time',
  malformed: 'answers with something that is not HTTP',
};

function judgeSilence(path: Path, visit: SeenVisit, { ending = 'closed', detail = '' }: HttpResult): HopVerdict {
  if (WANTS_CLIENT_CERTIFICATE.test(detail))
    return notTried('http', 'the server asks for a client certificate, and whydns has none');
  if (detail.includes('only HTTP/2'))
    return notTried('http', 'the server speaks only HTTP/2, as gRPC does, and whydns sends HTTP/1.1');
  return failed('http', path, visit, {
    code: HTTP_NO_ANSWER,
    flaw: SILENCES[ending] ?? 'closes the connection without an HTTP answer',
    evidence: [`GET: ${detail}`],
    fix:
      ending === 'timeout'
        ? "The network delivers the request. Read the program's log, and see whether it hangs, is overloaded or waits for something else."
        : "Check that this port is the program's HTTP port, and read the program's log. A mesh that requires mutual TLS also turns whydns's agent away; --inside then shows what the pod gets.",
  });
}

function judgeStatus(path: Path, visit: SeenVisit, { status = 0, location }: HttpResult, asked: string): HopVerdict {
  if (status < 500 || NOT_IMPLEMENTED.includes(status)) {
    const redirect =
      location && status >= 300 && status < 400 ? `, a redirect to ${location} that was not followed` : '';
    return passed(
      'http',
      visit,
      `${asked} gets ${status}${redirect}${status >= 400 ? ', so the server was reached' : ''}`,
    );
  }
  return failed('http', path, visit, {
    code: HTTP_SERVER_ERROR,
    flaw: `is reached, but answers ${status}`,
    evidence: [`${asked}, with no credentials: ${status}`],
    fix: FROM_A_PROXY.includes(status)
      ? 'A proxy or ingress gives this when what is behind it fails. Run whydns reach for the Service behind it. If there is no proxy, read the log of the program.'
      : "The network delivers the request, and the program fails on it. Read the program's log.",
  });
}

/** From inside, only `/` is asked for, since a path may hold a secret and the pod's spec would keep it. */
function judgeAnswer(path: Path, visit: SeenVisit, http: HttpResult): HopVerdict {
  if (!visit.isInside || path.measurement.target.path === '/') return judgeStatus(path, visit, http, 'GET');
  const byAgent = visitOf({ ...path, facts: { ...path.facts, inside: undefined } });
  const note = `From inside the pod, whydns asked for / and got ${http.status}. The URL's path is kept out of the pod's spec.`;
  if (byAgent?.http?.ending === 'timeout') return { ...judgeSilence(path, byAgent, byAgent.http), notes: [note] };
  if (byAgent?.http?.status) return { ...judgeStatus(path, byAgent, byAgent.http, 'GET'), notes: [note] };
  const isError = (http.status ?? 0) >= 500;
  const verdict = isError
    ? undecided('http', visit, `GET / gets ${http.status}`)
    : judgeStatus(path, visit, http, 'GET /');
  return { ...verdict, notes: [note] };
}

export const httpHop: HopJudge = (path) => {
  if (!urlOf(path.measurement.target) || path.measurement.protocol !== 'TCP') return undefined;
  const visit = visitOf(path);
  const http = visit?.http;
  if (visit?.tls && !http) return notTried('http', 'no request was made, as the TLS handshake did not finish');
  if (!visit || !http) return notConnected('http', visit);
  if (!http.ending) return undecided('http', visit, `the request gave no result: ${http.detail}`);
  if (http.portIsTls) {
    const evidence = [`plain GET: ${http.status ?? http.detail}`, 'a TLS handshake on the same port is answered'];
    return failed('http', path, visit, {
      code: URL_SCHEME_WRONG,
      flaw: 'speaks TLS, and not plain HTTP',
      evidence,
      fix: schemeFix(path, 'https'),
    });
  }
  return http.ending === 'answered' ? judgeAnswer(path, visit, http) : judgeSilence(path, visit, http);
};
