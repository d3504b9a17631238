export const PORT_UNKNOWN = 'service-port-unknown';
export const BACKEND_REFUSES = 'service-backend-refuses';
