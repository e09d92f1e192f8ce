// Which top a liquid has, as the runtime's `top.wgsl` asks.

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
