// Blips and changes from a ConfigMap, a file or another release are checked before they are shown.
import { z } from 'zod';
import { checkedList } from '../basics/checked-list.ts';
import type { Blip, Change } from '../cluster/happenings.ts';

const texts = checkedList(z.string());
const time = z.iso.datetime();

export const BLIPS: z.ZodType<Blip[], unknown> = checkedList(
  z.looseObject({
    since: time,
    until: time,
    summary: z.string(),
    share: z.number(),
    nodes: texts,
    paths: checkedList(z.object({ check: z.string(), failed: z.number(), tried: z.number() })),
    examples: texts,
    cause: z.object({ code: z.string(), summary: z.string() }).optional(),
  }),
);

export const CHANGES: z.ZodType<Change[], unknown> = checkedList(
  z.looseObject({
    at: time,
    kind: z.string(),
    part: z.string(),
    name: z.string(),
    summary: z.string(),
    nodes: texts.optional(),
    diff: z.string().optional(),
    notBefore: time.optional(),
  }),
);
