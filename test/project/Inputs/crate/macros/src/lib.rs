use proc_macro::{Literal, TokenStream, TokenTree};

#[proc_macro]
pub fn seed(_: TokenStream) -> TokenStream {
    TokenTree::from(Literal::u32_suffixed(steps::step(1))).into()
}
