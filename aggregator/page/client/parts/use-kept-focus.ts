import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';

/**
 * Keeps the focus inside an element while it is redrawn. Some browsers drop the focus of a row that moves, and where
 * the row has gone altogether, the element itself takes the focus, so that the reader keeps their place.
 */
export function useKeptFocus(container: RefObject<HTMLElement | null>): void {
  // A component renders before its children are patched, so this is the focus from before the change.
  const focused = document.activeElement;
  const wasInside = container.current?.contains(focused);
  useLayoutEffect(() => {
    if (!wasInside) return;
    const heir = focused?.isConnected ? focused : container.current;
    if (heir instanceof HTMLElement && heir !== document.activeElement) heir.focus({ preventScroll: true });
  });
}
