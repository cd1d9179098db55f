pub const LIMIT: usize = 3 + 2;
