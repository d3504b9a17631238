/** A refusal that the caller may read. */
export class HttpError extends Error {
  readonly status: number;
  /** The field of the request that is at fault. */
  readonly field?: string;

  constructor(status: number, message: string, field?: string) {
    super(field ? `${field}: ${message}` : message);
    this.status = status;
    this.field = field;
  }
}
