#[inline(never)]
pub fn step(mut state: u32) -> u32 {
    if std::hint::black_box(state) == 0 {
        eprintln!("stuck at {state}");
        return 1;
    }
    state ^= state << 13;
    state ^= state >> 17;
    state ^ state << 5
}
