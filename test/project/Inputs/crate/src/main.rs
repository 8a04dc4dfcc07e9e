#[cfg(not(from_config))]
compile_error!("the configuration's flags were lost");

fn main() {
    let millions: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut state = macros::seed!();
    for _ in 0..millions * 1_000_000 {
        state = steps::step(state);
    }
    println!("{} {state}", env!("GREETING"));
}
