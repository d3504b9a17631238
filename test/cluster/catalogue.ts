import { DASHBOARDS } from './prometheus-scenario.ts';
import type { Scenario } from './scenario.ts';
import { BLIND_SPOTS } from './scenarios/blind-spots.ts';
import { CERTIFICATES } from './scenarios/certificates.ts';
import { CLUSTER_DNS } from './scenarios/cluster-dns.ts';
import { CONFIG } from './scenarios/config.ts';
import { CONTROL_PLANE_FAULTS } from './scenarios/control-plane-faults.ts';
import { CONTROLLERS } from './scenarios/controllers.ts';
import { CUTS_IN_DEPTH } from './scenarios/cuts-in-depth.ts';
import { DNS_IN_DEPTH } from './scenarios/dns-in-depth.ts';
import { DNS_LOAD } from './scenarios/dns-load.ts';
import { DNS_REPORTED } from './scenarios/dns-reported.ts';
import { DNS_SETUP } from './scenarios/dns-setup.ts';
import { DNS01 } from './scenarios/dns01.ts';
import { FRESH_INSTALL } from './scenarios/fresh-install.ts';
import { HOSTS } from './scenarios/hosts.ts';
import { INSIDE_AND_URLS } from './scenarios/inside.ts';
import { LAYOUTS } from './scenarios/layouts.ts';
import { NETWORK } from './scenarios/network.ts';
import { NODE_NAMES } from './scenarios/node-names.ts';
import { NOTIFICATIONS } from './scenarios/notifications.ts';
import { OWN_FAULTS } from './scenarios/own-faults.ts';
import { PAGE } from './scenarios/page.ts';
import { PATHS_IN_DEPTH } from './scenarios/paths-in-depth.ts';
import { PLATFORMS_DNS } from './scenarios/platforms-dns.ts';
import { PLATFORMS_NETWORK } from './scenarios/platforms-network.ts';
import { PLATFORMS_RESTRICTED } from './scenarios/platforms-restricted.ts';
import { POD_NETWORK_SETUP } from './scenarios/pod-network-setup.ts';
import { POLICY } from './scenarios/policy.ts';
import { PORTS } from './scenarios/ports.ts';
import { PREFLIGHT } from './scenarios/preflight.ts';
import { QUIET } from './scenarios/quiet.ts';
import { REACH } from './scenarios/reach.ts';
import { SEARCH_LIST } from './scenarios/search-list.ts';
import { SERVICE_NAMES } from './scenarios/service-names.ts';
import { SERVICES } from './scenarios/services.ts';
import { OTHER_STACKS } from './scenarios/stacks.ts';

export const SCENARIOS: Scenario[] = [
  ...FRESH_INSTALL,
  ...NETWORK,
  ...CLUSTER_DNS,
  ...SEARCH_LIST,
  ...NODE_NAMES,
  ...BLIND_SPOTS,
  ...PATHS_IN_DEPTH,
  ...CUTS_IN_DEPTH,
  ...POD_NETWORK_SETUP,
  ...SERVICES,
  ...SERVICE_NAMES,
  ...PORTS,
  ...PLATFORMS_NETWORK,
  ...DNS_IN_DEPTH,
  ...DNS_SETUP,
  ...DNS_LOAD,
  ...DNS_REPORTED,
  ...PLATFORMS_DNS,
  ...REACH,
  ...POLICY,
  ...INSIDE_AND_URLS,
  ...PREFLIGHT,
  ...HOSTS,
  ...CERTIFICATES,
  ...CONTROLLERS,
  ...DNS01,
  ...CONFIG,
  DASHBOARDS,
  NOTIFICATIONS,
  PAGE,
  ...CONTROL_PLANE_FAULTS,
  ...OWN_FAULTS,
  ...PLATFORMS_RESTRICTED,
  ...QUIET,
  ...LAYOUTS,
  ...OTHER_STACKS,
];
