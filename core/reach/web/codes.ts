export const TLS_HANDSHAKE_FAILS = 'tls-handshake-fails';
export const TLS_CERTIFICATE_INVALID = 'tls-certificate-invalid';
export const URL_SCHEME_WRONG = 'url-scheme-wrong';
export const HTTP_NO_ANSWER = 'http-no-answer';
export const HTTP_SERVER_ERROR = 'http-server-error';
