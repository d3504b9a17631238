import { expect, test } from 'vitest';
import { ApiError } from '../../core/api/api-error.ts';
import { parsePodName, readPod } from './pod.ts';

const WEB = { namespace: 'shop', name: 'web-0' };
const refusing = (code) => ({ json: () => Promise.reject(new ApiError(code, { message: 'forbidden' })) });

test('only the settings that decide a lookup are taken from a pod', async () => {
  const settings = { hostNetwork: true, dnsPolicy: 'Default', dnsConfig: { searches: ['a.test'] }, hostAliases: [] };
  const pods = { '/api/v1/namespaces/shop/pods/web-0': { spec: { ...settings, nodeName: 'n1', containers: [{}] } } };
  expect((await readPod({ json: async ({ path }) => pods[path] }, WEB)).settings).toEqual({
    ...settings,
    node: 'n1',
    namespace: 'shop',
  });
});

test('a missing, forbidden or unscheduled pod says what to do', async () => {
  await expect(readPod(refusing(404), WEB)).rejects.toThrow('There is no pod shop/web-0.');
  await expect(readPod(refusing(403), WEB)).rejects.toMatchObject({
    details: [expect.stringContaining('--namespace shop')],
  });
  await expect(readPod({ json: async () => ({ spec: {} }) }, WEB)).rejects.toThrow('on no node yet');
});

test('a pod name cannot change the path that is read', () => {
  expect(parsePodName('shop/web-0')).toEqual(WEB);
  expect(parsePodName('web-0')).toEqual({ name: 'web-0' });
  for (const text of ['shop/..', '../web', 'a/b/c', 'shop/', 'web?watch=1']) expect(() => parsePodName(text)).toThrow();
});
