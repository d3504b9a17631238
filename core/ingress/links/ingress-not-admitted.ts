import { distinct } from '../../basics/collections.ts';
import { command } from '../../basics/shell.ts';
import { list } from '../../basics/words.ts';
import type { HostSource } from '../../cluster/host-info.ts';
import type { Unadmitted } from '../../cluster/host-routing.ts';
import { type Chain, denies } from '../chain.ts';
import { nameObject } from '../describe.ts';
import type { Break, Link } from '../link.ts';
import { answersFor, type PageAnswer } from '../pages.ts';
import { routerLeftOut } from '../traefik-router.ts';

type Words = Pick<Break, 'summary' | 'evidence' | 'fix' | 'commands'>;

function leadsNowhere(chain: Chain): boolean {
  const { attempts, seen, outside } = chain;
  if (attempts.length === 0) return denies(seen.pod ?? outside);
  return attempts.every(({ fetch }) => !fetch.hops[0]?.connected && fetch.port443 !== 'answered');
}

function lacksItsCertificate({ seen }: Chain, { tls }: HostSource): boolean {
  const served = (seen.https ?? []).flatMap((visit) => visit.tls?.certificate ?? []);
  return tls === 'terminated' && served.length > 0 && !served.some(({ coversName }) => coversName);
}

/** Whether the requests bear out a doubt that the objects raise. */
function holds(chain: Chain, source: HostSource, doubt: Unadmitted, answers: PageAnswer[]): boolean {
  const hasAddress = source.addresses.length > 0;
  const getsDefault = answers.length > 0 && answers.every((it) => it.fromDefaultBackend ?? !hasAddress);
  // Where another object has an address, a later link says why the host leads nowhere.
  const isAlone = chain.host.sources.every(({ addresses }) => addresses.length === 0);
  const isDead = answers.length === 0 && isAlone && leadsNowhere(chain);
  // A controller that complains of an object has taken it.
  const isUntouched = source.warnings.every((text) => /class/i.test(text));
  switch (doubt.why) {
    case 'refused':
    case 'host-taken':
      return true;
    case 'host-shared':
      return answers.length > 0 && answers.every(({ status }) => status === 404);
    case 'no-class':
      // The address may be from before the class was removed, so then it takes the wrong certificate too.
      return hasAddress ? getsDefault && lacksItsCertificate(chain, source) : isUntouched && (getsDefault || isDead);
    case 'unknown-class':
      // Some controllers know their annotation without an IngressClass. Traefik leaves a stale address behind.
      if (doubt.byAnnotation) return !hasAddress && isUntouched && getsDefault;
      return getsDefault || (isDead && isUntouched);
    case 'no-status':
      // A Gateway with no address is the earlier fault.
      return doubt.gateway ? hasAddress && getsDefault : getsDefault || isDead;
    case 'no-gateway':
    case 'no-listener':
      return getsDefault || (answers.length === 0 && leadsNowhere(chain));
  }
}

function classWords(source: HostSource, classes: string[], flaw: string): Words {
  const choice = classes.length === 1 ? classes[0] : 'CLASS';
  const patch = command`kubectl -n ${source.namespace} patch ingress ${source.name} -p ${JSON.stringify({ spec: { ingressClassName: choice } })}`;
  return {
    summary: flaw,
    commands: classes.length === 1 ? [patch] : [],
    evidence: [
      classes.length > 0 ? `the cluster's IngressClasses: ${list(classes, 8)}` : 'the cluster has no IngressClass',
    ],
    fix:
      classes.length > 0
        ? `Give it the class of the controller that should serve it${classes.length > 1 ? ', in place of CLASS' : ''}: ${patch}`
        : 'Install an ingress controller, and name its IngressClass in spec.ingressClassName.',
  };
}

function wordsOf(source: HostSource, doubt: Unadmitted): Words {
  const show = command`kubectl -n ${source.namespace} describe ${source.kind.toLowerCase()} ${source.name}`;
  const attach =
    "Correct the route's parentRefs and hostnames, or the hostname and allowedRoutes of the Gateway's listener.";
  switch (doubt.why) {
    case 'no-class': {
      const rest = doubt.defaultClass
        ? `the default, ${doubt.defaultClass}, is given only to Ingresses that are made after it`
        : 'no IngressClass is the default';
      return classWords(source, doubt.classes, `it has no class, and ${rest}`);
    }
    case 'unknown-class': {
      const words = classWords(
        source,
        doubt.classes,
        `it asks for the class "${doubt.name}", and no IngressClass has that name`,
      );
      return doubt.byAnnotation
        ? { ...words, fix: `Remove its annotation kubernetes.io/ingress.class. ${words.fix}` }
        : words;
    }
    case 'host-taken':
      return {
        summary: `${doubt.holder ?? 'another object'} ${doubt.path ? `already claims the path ${doubt.path}, and only one of them can be served` : 'holds the host'}`,
        evidence: [
          doubt.said
            ? `the controller says: ${doubt.said}`
            : 'both have the same class and address; ingress-nginx serves the older, and other controllers may serve either',
        ],
        fix: 'Give one of the two objects another host or path, or delete the one that is left over.',
      };
    case 'host-shared':
      return {
        summary: `${doubt.holder} seems to hold the host`,
        evidence: [`${doubt.holder} is older, has the same class and has an address`],
        fix: 'Some controllers give a host to one Ingress only. Put all its paths into one, or delete the one that is left over.',
      };
    case 'refused':
      return {
        summary: `${doubt.gateway ?? 'the router'} has refused it (${doubt.said})`,
        evidence: [],
        fix: `${doubt.gateway ? attach : 'Mend what the router names. A host that is already claimed belongs to the oldest Route, in any namespace.'} Read its status with: ${show}`,
      };
    case 'no-gateway':
      return {
        summary: `its parent, ${doubt.gateway}, does not exist`,
        evidence: [],
        fix: "Correct the name and namespace in the route's parentRefs. Without a namespace, the route's own is meant.",
      };
    case 'no-listener':
      return {
        summary: `no HTTP listener of ${doubt.gateway} fits its hostnames, sectionName and port`,
        evidence: [],
        fix: attach,
      };
    case 'no-status':
      return {
        summary: doubt.gateway ? `${doubt.gateway} has not accepted it` : 'no router has admitted it',
        evidence: ['no controller has written that into its status'],
        fix: `Check that the controller runs, and that it watches the namespace ${source.namespace} and selects this route's labels.`,
      };
  }
}

export const ingressNotAdmitted: Link = {
  code: 'ingress-not-admitted',
  inspect(chain) {
    for (const source of chain.host.sources) {
      const doubt = source.unadmitted;
      const answers = doubt ? answersFor(chain, source) : [];
      if (!doubt || !holds(chain, source, doubt, answers)) continue;
      const { summary, evidence, fix, commands } = wordsOf(source, doubt);
      // Which of the two is served depends on the controller.
      const isClash = doubt.why === 'host-taken' && doubt.path !== undefined;
      return {
        sharedPart: summary,
        summary: `${isClash ? `${nameObject(source)} clashes at` : `No controller takes ${nameObject(source)} for`} ${chain.host.name}: ${summary}.`,
        evidence: distinct([
          ...evidence,
          source.addresses.length === 0 ? `${nameObject(source)} has no address` : undefined,
          ...answers.flatMap(({ lines }) => lines),
        ]),
        fix,
        commands,
      };
    }
    return chain.host.sources.map((source) => routerLeftOut(chain, source)).find(Boolean);
  },
};
