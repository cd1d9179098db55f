//! The source of the search program's `main`, which holds all that `program/plan.rs` describes.

use super::code::MODULE;
use super::seeds::Seeds;
use crate::suggest::api::{PUBLIC, Ty};
use crate::suggest::subject::{Miss, Subject};
use crate::suggest::write;
use anyhow::Result;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// The CPU time of the whole search. Its count of branches ends it sooner on most machines, and
/// then it is repeatable.
pub const SECONDS: f64 = 50.0;
const WORK: f64 = 3e9;
/// A search for few misses gets less.
const WORK_FOR_EACH_MISS: f64 = 6e7;

pub fn main(subject: &Subject, seeds: &Seeds, share: f64) -> Result<String> {
    let Subject { api, catalog, misses, .. } = subject;
    let calls = catalog.calls.iter().map(|call| {
        let takes: Vec<_> = call.holes.iter().map(|it| catalog.types[&it.0]).collect();
        format!(
            "Call {{ form: Form::{:?}, takes: &{takes:?}, gives: {}, cost: {}, scope: {}, builds: {}, is_own: {} }},\n",
            call.form, catalog.types[&call.gives], call.cost, call.scope, call.builds, call.name.is_some(),
        )
    });
    let mutant = |miss: &Miss| {
        let distance = |at: usize| {
            let call = &catalog.calls[at];
            miss.distances[call.function?]
                .filter(|it| call.scope == PUBLIC || *it <= 2)
                .map(|it| (it, at))
        };
        let mut near: Vec<_> = (0..catalog.calls.len()).filter_map(distance).collect();
        near.sort();
        let calls: Vec<_> = near.into_iter().take(100).map(|it| it.1).collect();
        format!(
            "Mutant {{ site: {}, arm: {}, calls: &{calls:?} }},\n",
            miss.switch.site, miss.switch.arm
        )
    };
    let mut check_costs = vec![0; catalog.types.len()];
    for (ty, &at) in &catalog.types {
        let is_simple = ty.is_scalar() || ty.is("String") || *ty == Ty::text();
        check_costs[at] = if is_simple {
            0
        } else if write::is_plain(api, ty) {
            5
        } else {
            300
        };
    }
    let work = (WORK * share).min(WORK_FOR_EACH_MISS * misses.len() as f64) as u64;
    Ok(format!(
        "extern crate __nsmut;\nextern crate woven;\nuse __nsmut::*;\n\
         static PLAN: Plan = Plan {{ calls: &[{}], check_costs: &{check_costs:?}, parents: &{:?}, mutants: &[{}],\n\
         texts: &{:?}, numbers: &{:?}, floats: &[{}], filter: &{:?}, work: {work}, seconds: {:?} }};\n\
         fn main() {{\n\
         let mut code = Code {{ calls: vec![None; {}], shows: vec![None; {}] }};\n\
         woven::{MODULE}::add(&mut code);\n__nsmut::main(&PLAN, code);\n}}\n",
        calls.collect::<String>(),
        api.modules.iter().map(|it| it.parent).collect::<Vec<_>>(),
        misses.iter().map(mutant).collect::<String>(),
        Vec::from_iter(&seeds.texts),
        Vec::from_iter(&seeds.numbers),
        Vec::from_iter(seeds.floats.iter().map(String::as_str)).join(", "),
        filter()?,
        (SECONDS * share).max(5.0),
        catalog.calls.len(),
        catalog.types.len(),
    ))
}

/// Allows memory, a panic, an abort, and printing to the streams, which are closed.
fn filter() -> Result<Vec<u64>> {
    use libc::*;
    let memory = [SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_brk];
    let abort = [
        SYS_rt_sigaction,
        SYS_rt_sigprocmask,
        SYS_rt_sigreturn,
        SYS_getpid,
        SYS_gettid,
        SYS_tgkill,
    ];
    let free = memory.into_iter().chain(abort).chain([SYS_write, SYS_writev, SYS_exit_group]);
    let wakes = SeccompCondition::new(
        1,
        SeccompCmpArgLen::Dword,
        SeccompCmpOp::MaskedEq(0x7f),
        FUTEX_WAKE as u64,
    )?;
    let rules =
        free.map(|it| (it, Vec::new())).chain([(SYS_futex, vec![SeccompRule::new(vec![wakes])?])]);
    let arch = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(
        rules.collect(),
        SeccompAction::KillProcess,
        SeccompAction::Allow,
        arch,
    )?;
    let word = |it: seccompiler::sock_filter| {
        let (code, k) = (it.code.to_ne_bytes(), it.k.to_ne_bytes());
        u64::from_ne_bytes([code[0], code[1], it.jt, it.jf, k[0], k[1], k[2], k[3]])
    };
    Ok(BpfProgram::try_from(filter)?.into_iter().map(word).collect())
}
