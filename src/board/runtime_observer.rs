// The part of the runtime that observing arms call. It is no module of nsmut.

use core::any::type_name;
use formula::{compute, pure};
use record::*;
use value::{Type, Value};

/// Comparing takes some 500 instructions, and a test's limits follow from its time in the baseline.
/// So once a run has compared this often, each site that passes `FEW_EVALUATIONS` runs as it is.
const MOST_EVALUATIONS: u64 = 1 << 20;
const FEW_EVALUATIONS: u64 = 1 << 10;

/// As `on`, for a switch with an observing arm.
#[inline(always)]
pub fn on_or_observe(site: u32) -> u32 {
    // SAFETY: as in `on`.
    if unsafe { OFF[(site & (SITES - 1)) as usize] } == 0 { hit_or_observe(site) } else { 0 }
}

#[inline(never)]
pub fn hit_or_observe(site: u32) -> u32 {
    let arm = hit(site);
    let is_open = || site_record(site).map_or(false, |it| it[STOPPED].load(Relaxed) == 0);
    if board()[MODE].load(Relaxed) == RECORD && is_open() { OBSERVER } else { arm }
}

/// One operand of an evaluation.
#[derive(Clone, Copy)]
pub struct Slot {
    value: Value,
    /// The bits of `pure` that hold for the variable in the operand.
    variable: u8,
}

pub const UNSET: Slot = Slot { value: Value::UNSET, variable: 0 };

// These are generic without a bound, so that they take any operand and never steer inference.

pub fn value<T>(operand: T, slot: &mut Slot) -> T {
    // SAFETY: it points at a `T`, and so do those below.
    unsafe { fill(slot, type_name::<T>(), &operand as *const T as *const u8) };
    operand
}

pub fn shared<'a, T: ?Sized>(operand: &'a T, slot: &mut Slot) -> &'a T {
    unsafe { fill(slot, type_name::<T>(), operand as *const T as *const u8) };
    operand
}

pub fn mutable<'a, T: ?Sized>(operand: &'a mut T, slot: &mut Slot) -> &'a mut T {
    unsafe { fill(slot, type_name::<T>(), operand as *const T as *const u8) };
    operand
}

pub fn variable<T: ?Sized>(_: &T, slot: &mut Slot) {
    slot.variable = purity_of(type_name::<T>());
}

pub fn end<T>(evaluation: Evaluation, result: T, slots: &mut [Slot]) -> T {
    unsafe { finish(evaluation, slots, type_name::<T>(), &result as *const T as *const u8) };
    result
}

/// The compiler names any type that is not built in with the path of its crate.
///
/// SAFETY: `at` must point at a value of the type `name`.
#[inline(never)]
pub unsafe fn fill(slot: &mut Slot, mut name: &str, mut at: *const u8) {
    let mut references = 0;
    while let Some(rest) = name.strip_prefix('&') {
        (name, references) = (rest.strip_prefix("mut ").unwrap_or(rest), references + 1);
    }
    let mut read = || {
        (0..references).for_each(|_| at = *at.cast());
        at
    };
    macro_rules! integer {
        ($ty:ty, $sign:ident) => {
            i128::try_from(*read().cast::<$ty>()).ok().map(|it| (it, Type::$sign(<$ty>::BITS as u8)))
        };
    }
    let known = match name {
        "bool" => Some(((*read()).into(), Type::Bool)),
        "char" => Some(((*read().cast::<u32>()).into(), Type::Char)),
        "f32" => Some((f64::from(*read().cast::<f32>()).to_bits().into(), Type::F32)),
        "f64" => Some(((*read().cast::<u64>()).into(), Type::F64)),
        "u8" => integer!(u8, Unsigned),
        "u16" => integer!(u16, Unsigned),
        "u32" => integer!(u32, Unsigned),
        "u64" => integer!(u64, Unsigned),
        "u128" => integer!(u128, Unsigned),
        "usize" => integer!(usize, Unsigned),
        "i8" => integer!(i8, Signed),
        "i16" => integer!(i16, Signed),
        "i32" => integer!(i32, Signed),
        "i64" => integer!(i64, Signed),
        "i128" => integer!(i128, Signed),
        "isize" => integer!(isize, Signed),
        _ => None,
    };
    let (number, ty) = known.unwrap_or((0, Type::Opaque));
    slot.value = Value { number, ty };
}

#[inline(never)]
pub fn purity_of(name: &str) -> u8 {
    let behind = name.strip_prefix("&mut ").or_else(|| name.strip_prefix('&'));
    let own = behind.unwrap_or(name);
    let kind = match own.split('<').next().unwrap_or(own) {
        "str" | "alloc::string::String" | "alloc::vec::Vec" => pure::IF_COLLECTION,
        _ if own.starts_with('[') => pure::IF_COLLECTION,
        "core::option::Option" => pure::IF_OPTION,
        // These methods take `self`, so a trait's would come first for a reference.
        "char" if behind.is_none() => pure::IF_CHAR | pure::IF_CHAR_OR_BYTE,
        "char" | "u8" => pure::IF_CHAR_OR_BYTE,
        _ => 0,
    };
    kind | if behind.is_some() { pure::IF_REFERENCE } else { 0 }
}

/// An evaluation that has begun.
pub struct Evaluation {
    /// Of its site and of its expression.
    records: Option<(&'static [AtomicU64], &'static [AtomicU64])>,
    program: &'static [u8],
    mutants_of_site: u32,
}

/// `program` is a digit with the purity of each operand, and then formulas: the original's and each
/// mutant's. Spaces part them.
#[inline(never)]
pub fn begin(site: u32, number: u32, mutants_of_site: u32, program: &'static [u8], slots: &mut [Slot]) -> Evaluation {
    slots.fill(UNSET);
    let mutants = || program.iter().filter(|&&byte| byte == b' ').count() - 1;
    let size = || HEAD + slots.len() * OPERAND_WORDS + mutants() * MUTANT_WORDS;
    let records = site_record(site).zip(find(u64::from(site) << 32 | u64::from(number + 1), &size));
    if let Some((_, record)) = records {
        record[OPERANDS].store(slots.len() as u64, Relaxed);
        record[UNFINISHED].fetch_add(1, Relaxed);
    }
    Evaluation { records, program, mutants_of_site }
}

/// SAFETY: as for `fill`.
#[inline(never)]
pub unsafe fn finish(evaluation: Evaluation, slots: &mut [Slot], name: &str, result: *const u8) {
    let Some((site, record)) = evaluation.records else { return };
    let is_assignment = name == "()";
    if let Some(last) = slots.last_mut().filter(|_| !is_assignment) {
        fill(last, name, result);
    }
    if site[STOPPED].load(Relaxed) == 0 {
        let settled = compare(evaluation.program, slots, is_assignment, record);
        let all = u64::from(evaluation.mutants_of_site);
        if settled > 0 && site[SETTLED].fetch_add(settled, Relaxed) + settled == all {
            site[STOPPED].fetch_max(ALL_SETTLED, Relaxed);
        } else if (increment(&site[EVALUATIONS]) > FEW_EVALUATIONS) & (increment(&board()[ALL_EVALUATIONS]) > MOST_EVALUATIONS) {
            site[STOPPED].fetch_max(GAVE_UP, Relaxed);
        }
    }
    record[UNFINISHED].fetch_sub(1, Relaxed);
}

/// Threads may lose a count, which costs less than an atomic sum would.
fn increment(word: &AtomicU64) -> u64 {
    let count = word.load(Relaxed) + 1;
    word.store(count, Relaxed);
    count
}

/// Returns how many mutants this evaluation settles.
fn compare(program: &[u8], slots: &[Slot], is_assignment: bool, record: &[AtomicU64]) -> u64 {
    let (operands, mutants) = record[HEAD..].split_at(slots.len() * OPERAND_WORDS);
    if mutants.chunks(MUTANT_WORDS).all(|words| words[0].load(Relaxed) >= UNKNOWN) {
        return 0;
    }
    sample(slots, operands, &record[DISTINCT]);
    let value = |slot: usize| slots[slot].value;
    let (purity, formulas) = program.split_at(slots.len());
    let mut formulas = formulas[1..].split(|&byte| byte == b' ');
    let original = match formulas.next() {
        Some(formula) if is_assignment => compute(formula, &value).value,
        _ => Some(value(slots.len() - 1)).filter(|it| it.is_known()),
    };
    // The operands that the original evaluated, and that a mutant may not leave out.
    let needed = slots.iter().zip(purity).enumerate().fold(0, |needed, (index, (slot, purity))| {
        let is_pure = slot.value.is_known() && (purity - b'0') & (pure::ALWAYS | slot.variable) != 0;
        needed | u32::from(slot.value.ty != Type::Unset && !is_pure) << index
    });
    let mut settled = 0;
    for (formula, words) in formulas.zip(mutants.chunks(MUTANT_WORDS)) {
        if words[0].load(Relaxed) >= UNKNOWN {
            continue;
        }
        let mutated = compute(formula, &value);
        let both = mutated.value.zip(original).and_then(|(own, original)| own.unify(original));
        let state = match both {
            Some((own, original)) if own != original => DIFFERS,
            Some(_) if needed & !mutated.evaluated == 0 => continue,
            // What a literal gives later does not depend on what it has left out now.
            Some(_) if mutated.used == 0 => SKIPS_CODE,
            _ => UNKNOWN,
        };
        let advance = |old| (old < UNKNOWN).then_some(state);
        if words[0].fetch_update(Relaxed, Relaxed, advance).is_ok() && state != SKIPS_CODE {
            settled += 1;
            if let Some((own, original)) = both.filter(|_| state == DIFFERS) {
                store(&words[1..], own);
                store(&words[4..], original);
            }
        }
    }
    settled
}

/// Widens the range of each operand, and keeps the first few distinct sets of them.
fn sample(slots: &[Slot], operands: &[AtomicU64], distinct: &AtomicU64) {
    let each = || slots.iter().map(|slot| slot.value).zip(operands.chunks(OPERAND_WORDS));
    for (value, words) in each().filter(|(value, _)| value.ty != Type::Unset) {
        let is_whole = value.is_known() && !value.is_float();
        let ends = if is_whole { [rank(value.number), !rank(value.number)] } else { [u64::MAX; 2] };
        for (word, end) in words.iter().zip(ends) {
            if word.load(Relaxed) < end {
                word.fetch_max(end, Relaxed);
            }
        }
    }
    let taken = distinct.load(Relaxed) as usize;
    let is_sample = |sample: usize| {
        each().all(|(value, words)| {
            words[2 + 3 * sample..].iter().zip(value.to_words()).all(|(word, own)| word.load(Relaxed) == own)
        })
    };
    if taken <= SAMPLES && !(0..taken).any(is_sample) {
        let sample = distinct.fetch_add(1, Relaxed) as usize;
        each().filter(|_| sample < SAMPLES).for_each(|(value, words)| store(&words[2 + 3 * sample..], value));
    }
}

fn store(words: &[AtomicU64], value: Value) {
    words.iter().zip(value.to_words()).for_each(|(word, own)| word.store(own, Release));
}

fn site_record(site: u32) -> Option<&'static [AtomicU64]> {
    find(u64::from(site) << 32, &|| HEAD)
}

/// The record with this key, which is made if need be. `None` if the board is full.
fn find(key: u64, size: &dyn Fn() -> usize) -> Option<&'static [AtomicU64]> {
    const MOST_TRIES: usize = 64;
    let board = board();
    let hash = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
    for slot in (hash..hash + MOST_TRIES).map(|at| &board[INDEX + at % INDEX_SLOTS]) {
        let mut at = slot.load(Acquire);
        if at == 0 {
            // Should another thread fill the slot first, this record stays empty.
            let size = size();
            let new = RECORDS + board[RECORD_WORDS].fetch_add(size as u64, Relaxed) as usize;
            let record = board.get(new..new + size)?;
            record[KEY].store(key, Relaxed);
            record[SIZE].store(size as u64, Relaxed);
            at = slot.compare_exchange(0, new as u64, AcqRel, Acquire).err().unwrap_or(new as u64);
        }
        let record = board.get(at as usize..)?;
        if record.get(KEY)?.load(Relaxed) == key {
            return record.get(..record.get(SIZE)?.load(Relaxed) as usize);
        }
    }
    board[RECORD_WORDS].fetch_max(WORDS as u64, Relaxed);
    None
}
