// Which variant of a liquid's shader this is, as the runtime's `top.wgsl`, `glimpse.wgsl` and `cheap.wgsl` ask.

#ifdef WOBBLE_WAVY
const WAVY: bool = true;
#else
const WAVY: bool = false;
#endif

#ifdef WOBBLE_THROWN
const THROWN: bool = true;
#else
const THROWN: bool = false;
#endif

#ifdef WOBBLE_DISTANT
const DISTANT: bool = true;
#else
const DISTANT: bool = false;
#endif

#ifdef WOBBLE_MESHED
const MESHED: bool = true;
#else
const MESHED: bool = false;
#endif

#ifdef WOBBLE_FLAT
const FLAT: bool = true;
#else
const FLAT: bool = false;
#endif
