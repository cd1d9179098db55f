//! Values that options take, with the checks that the command line and the config file share.

use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// A number of bytes, written `256M` or `4G`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Size, String> {
        let upper = text.trim().to_uppercase();
        let (number, unit) = upper.split_at(upper.find(char::is_alphabetic).unwrap_or(upper.len()));
        let power =
            ["", "K", "M", "G", "T"].iter().position(|&u| u == unit.trim_end_matches(['I', 'B']));
        let bytes = number.trim().parse::<f64>().ok().zip(power);
        match bytes.map(|(number, power)| number * 1024f64.powi(power as i32)) {
            Some(bytes) if bytes >= f64::from(1 << 20) => Ok(Size(bytes as u64)),
            _ => Err(format!("`{text}` is no size of at least 1M; write it like 256M or 4G")),
        }
    }
}

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(text: String) -> Result<Size, String> {
        text.parse()
    }
}

impl From<Size> for String {
    fn from(size: Size) -> String {
        size.0.to_string()
    }
}

/// Written `90s`, `10m` or `1h 30m`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TimeSpan(pub std::time::Duration);

impl FromStr for TimeSpan {
    type Err = String;

    fn from_str(text: &str) -> Result<TimeSpan, String> {
        let span = humantime::parse_duration(text).ok().filter(|span| !span.is_zero());
        span.map(TimeSpan).ok_or(format!("`{text}` is no length of time; write it like 90s or 10m"))
    }
}

impl TryFrom<String> for TimeSpan {
    type Error = String;

    fn try_from(text: String) -> Result<TimeSpan, String> {
        text.parse()
    }
}

impl From<TimeSpan> for String {
    fn from(span: TimeSpan) -> String {
        humantime::format_duration(span.0).to_string()
    }
}

/// Shard `index` of `count`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Part {
    pub index: usize,
    pub count: usize,
}

impl Part {
    fn parse(text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Part, String> {
        let number = |name: &str| variable(name)?.trim().parse::<usize>().ok();
        let slurm = || {
            let first = number("SLURM_ARRAY_TASK_MIN").unwrap_or(0);
            let step = number("SLURM_ARRAY_TASK_STEP").unwrap_or(1);
            let index = number("SLURM_ARRAY_TASK_ID")?.checked_sub(first)?.checked_div(step)?;
            Some((index, number("SLURM_ARRAY_TASK_COUNT")?))
        };
        let gitlab = || Some((number("CI_NODE_INDEX")?.checked_sub(1)?, number("CI_NODE_TOTAL")?));
        let (index, count) = if text == "auto" {
            slurm().or_else(gitlab).ok_or(
                "`auto` found neither a Slurm job array nor GitLab's `parallel`; \
                 on Kubernetes pass --shard $JOB_COMPLETION_INDEX/N",
            )?
        } else {
            let numbers =
                text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
            numbers.ok_or(format!("`{text}` is no shard; write it like 0/4"))?
        };
        if index >= count {
            return Err(format!("there is no shard {index} of {count}; shards count from 0"));
        }
        Ok(Part { index, count })
    }
}

impl FromStr for Part {
    type Err = String;

    fn from_str(text: &str) -> Result<Part, String> {
        Part::parse(text, |name| std::env::var(name).ok())
    }
}

impl TryFrom<String> for Part {
    type Error = String;

    fn try_from(text: String) -> Result<Part, String> {
        text.parse()
    }
}

impl From<Part> for String {
    fn from(part: Part) -> String {
        format!("{}/{}", part.index, part.count)
    }
}

pub fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 1e6);
    seconds.ok_or(format!("`{text}` is no number of seconds above 0 and up to 1000000"))
}

pub fn percent(text: &str) -> Result<f64, String> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|p| (0.0..=100.0).contains(p));
    percent.ok_or(format!("`{text}` is no percentage from 0 to 100"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn auto(variables: &[(&str, &str)]) -> Result<Part, String> {
        let get = |name: &str| Some(variables.iter().find(|(key, _)| *key == name)?.1.to_owned());
        Part::parse("auto", get)
    }

    #[test]
    fn sizes_have_binary_units() {
        assert_eq!("256M".parse(), Ok(Size(256 << 20)));
        assert_eq!("1.5 GiB".parse(), Ok(Size(3 << 29)));
        assert_eq!("1024kb".parse(), Ok(Size(1 << 20)));
        for bad in ["256", "-1G", "4X", "G", ""] {
            assert!(bad.parse::<Size>().is_err(), "{bad}");
        }
    }

    #[test]
    fn shards_count_from_zero_whatever_the_scheduler_does() {
        let gitlab = [("CI_NODE_INDEX", "3"), ("CI_NODE_TOTAL", "3")];
        assert_eq!(auto(&gitlab), Ok(Part { index: 2, count: 3 }));
        let slurm = [
            ("SLURM_ARRAY_TASK_ID", "7"),
            ("SLURM_ARRAY_TASK_MIN", "1"),
            ("SLURM_ARRAY_TASK_STEP", "2"),
            ("SLURM_ARRAY_TASK_COUNT", "4"),
        ];
        assert_eq!(auto(&slurm), Ok(Part { index: 3, count: 4 }));
        assert!(auto(&[("JOB_COMPLETION_INDEX", "1")]).unwrap_err().contains("Kubernetes"));
        assert!("2/2".parse::<Part>().unwrap_err().contains("from 0"));
    }

    #[test]
    fn a_length_of_time_needs_its_unit() {
        assert_eq!(String::from("90s".parse::<TimeSpan>().unwrap()), "1m 30s");
        assert!(["90", "0s", "-1m", ""].iter().all(|bad| bad.parse::<TimeSpan>().is_err()));
    }

    #[test]
    fn numbers_stay_in_range() {
        assert_eq!((percent("80%"), seconds("0.5")), (Ok(80.0), Ok(0.5)));
        assert!(percent("101").is_err() && seconds("0").is_err() && seconds("inf").is_err());
    }

    #[test]
    fn values_come_back_as_they_were_stored() {
        for (text, bytes) in [(" 2T", 2 << 40), ("2097152", 2 << 20)] {
            assert_eq!(
                Size::try_from(String::from(text.parse::<Size>().unwrap())),
                Ok(Size(bytes))
            );
        }
        assert_eq!(String::from(Part::try_from("1/3".to_owned()).unwrap()), "1/3");
        assert_eq!([percent("0"), percent("100"), seconds("1e6")], [Ok(0.0), Ok(100.0), Ok(1e6)]);
        assert!(seconds("1000001").is_err());
    }

    #[test]
    fn a_slurm_array_counts_from_its_minimum_or_else_from_zero() {
        let (id, count) = (("SLURM_ARRAY_TASK_ID", " 2\n"), ("SLURM_ARRAY_TASK_COUNT", "4"));
        assert_eq!(auto(&[id, count]).unwrap().index, 2);
        assert_eq!(auto(&[id, count, ("SLURM_ARRAY_TASK_MIN", "2")]).unwrap().index, 0);
    }
}
