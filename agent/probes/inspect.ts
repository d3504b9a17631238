import { create } from '@bufbuild/protobuf';
import { InspectionSchema, type InspectProbe, Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { readConntrack } from '../kernel/conntrack.ts';
import { routeTo } from '../kernel/routes.ts';
import { type Prober, unsupported } from './outcome.ts';

export const probeInspect: Prober<InspectProbe> = async ({ sender }, { self, target: { address } }) => {
  if (!self) return unsupported('its surroundings');
  const read = self.readKernelFile;
  const isOn = (sysctl: string): boolean | undefined => {
    const value = read(`/proc/sys/net/${sysctl}`);
    return value === undefined ? undefined : Number(value) !== 0;
  };
  const forwardsIpv4 = isOn('ipv4/ip_forward');
  const forwardsIpv6 = isOn('ipv6/conf/all/forwarding');
  const route = address ? routeTo(address, read) : undefined;
  const ofDevice = (file: string): string | undefined => read(`/sys/class/net/${route?.device}/${file}`);
  const vxlanMac = route && /^DEVTYPE=vxlan$/m.test(ofDevice('uevent') ?? '') ? ofDevice('address')?.trim() : undefined;
  const inspection = create(InspectionSchema, {
    forwardsIpv4,
    forwardsIpv6,
    bridgeNetfilter: forwardsIpv4 === undefined ? undefined : (isOn('bridge/bridge-nf-call-iptables') ?? false),
    bridgeNetfilterIpv6: forwardsIpv6 === undefined ? undefined : (isOn('bridge/bridge-nf-call-ip6tables') ?? false),
    conntrack: readConntrack(read),
    route: route && { ...route, deviceIsBridge: ofDevice('bridge/bridge_id') !== undefined, vxlanMac },
    arrivedAgoMs: sender ? self.arrivals.agoMs(sender, address) : undefined,
  });
  return { reason: Reason.ANSWERED, inspection };
};
