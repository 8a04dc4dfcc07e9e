unsigned mix(unsigned state) { return state * 5 + 3; }
