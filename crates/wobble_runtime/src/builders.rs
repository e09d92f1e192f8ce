/// Defines `with_*` methods that each set one field.
#[doc(hidden)]
#[macro_export]
macro_rules! builders {
    ($($(#[$doc:meta])+ $method:ident($field:ident: $input:ty) = $value:expr;)+) => {$(
        $(#[$doc])+
        #[must_use]
        pub fn $method(mut self, $field: $input) -> Self {
            self.$field = $value;
            self
        }
    )+};
}
