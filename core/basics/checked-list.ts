import { z } from 'zod';

/** Stops at the first bad entry. zod's own list describes every one, which takes minutes where there are millions. */
export function checkedList<T>(entry: z.ZodType<T>): z.ZodType<T[], unknown> {
  return z.custom<unknown[]>(Array.isArray, 'must be a list').transform((entries, context) => {
    const checked: T[] = [];
    for (const each of entries) {
      const result = entry.safeParse(each);
      if (!result.success) {
        for (const { path, message } of result.error.issues)
          context.addIssue({ code: 'custom', path: [checked.length, ...path], message });
        return z.NEVER;
      }
      checked.push(result.data);
    }
    return checked;
  });
}
