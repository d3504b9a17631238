import type { Scenario } from '../scenario.ts';
import { FAULTY } from './common.ts';

const SEARCH_DOMAIN = ['corp.test'];

export const SEARCH_LIST: Scenario[] = [
  {
    name: 'search-domain-silent',
    fault: 'search-domain-silent',
    expect: [{ code: 'search-domain-stalls', names: SEARCH_DOMAIN }],
  },
  {
    name: 'search-domain-servfail',
    fault: 'search-domain-servfail',
    expect: [{ code: 'search-domain-stalls', names: SEARCH_DOMAIN }],
  },
  {
    name: 'search-domain-refused',
    fault: 'search-domain-refused',
    expect: [{ code: 'search-domain-stalls', names: SEARCH_DOMAIN }],
  },
  {
    name: 'search-domain-wildcard',
    fault: 'search-domain-wildcard',
    expect: [{ code: 'search-domain-wildcard', names: SEARCH_DOMAIN }],
  },
  {
    name: 'search-domain-nodata',
    fault: 'search-domain-nodata',
    expect: [{ code: 'search-domain-nodata', names: SEARCH_DOMAIN }],
  },
  {
    name: 'search-list-too-long',
    fault: 'search-list-too-long',
    expect: [{ code: 'search-list-invalid', nodes: FAULTY }],
  },
  {
    name: 'search-list-lone-dot',
    fault: 'search-list-lone-dot',
    expect: [{ code: 'search-list-invalid', nodes: FAULTY }],
  },
];
