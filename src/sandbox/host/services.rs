//! Starts and stops the services, each in a cell of its own.

use super::{Sandbox, ceiling, next_reply};
use crate::model::Stop;
use crate::sandbox::cell::ready;
use crate::sandbox::wire::{self, JobRole, NewCell, Readiness, Reply, ServiceFiles};
use crate::sandbox::{Env, Exit, Job, Limits, Outcome, Service, Services, View};
use anyhow::Result;
use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::{fd::AsFd, unix::net::UnixStream};
use std::path::Path;
use std::time::Duration;

const READY_WITHIN: Duration = Duration::from_secs(30);
/// A service may run mutated code too.
const LIMITS: Limits = Limits {
    wall: None,
    idle: None,
    cpu: None,
    memory: Some(3 << 30),
    disk: Some(3 << 30),
    output: None,
    tasks: Some(3000),
};
const KEEP_BYTES: usize = 16 << 10;

pub struct ServiceCell {
    name: String,
    socket: UnixStream,
    ended: Option<Outcome>,
}

impl Sandbox {
    /// Ends any running services, starts them anew, and waits until each is ready.
    pub fn restart_services(&mut self, view: &View, env: &Env, cwd: &Path) -> Result<Services> {
        let (env, cwd) = (env.clone(), cwd.into());
        let job = Job { env, cwd, limits: LIMITS, keep_bytes: KEEP_BYTES, ..Job::default() };
        let started = self.start_services(view, &job);
        self.cancel.check(started.map(|services| self.redacted(services)))
    }

    /// A cell for a service, or for its `prepare`, with the job under way.
    pub(super) fn service_cell(
        &mut self,
        view: &View,
        files: ServiceFiles,
        order: (JobRole, &Job),
    ) -> Result<UnixStream> {
        let (view, ceiling, service) = (view.clone(), ceiling(&LIMITS), Some(files));
        let socket =
            self.worker.new_cell(&NewCell { view, ceiling, service, joined: [].into() })?;
        wire::send(&socket, &order, &[])?;
        Ok(socket)
    }

    fn start_services(&mut self, view: &View, job: &Job) -> Result<Services> {
        for mut service in self.running.drain(..).rev() {
            service.stop()?;
        }
        let mut executables = Vec::new();
        for number in 0..self.services.len() {
            let service = self.services[number].0.clone();
            if let Some(failed) = self.prepare(number, view, job)? {
                return Ok(failure(&service.name, "has a `prepare` that ", &failed));
            }
            let job = Job { command: service.command.clone(), ..job.clone() };
            let order = (JobRole::Service(readiness(&service)?), &job);
            let socket = self.service_cell(view, ServiceFiles::StartFrom(number), order)?;
            let mut running = ServiceCell { name: service.name.clone(), socket, ended: None };
            match running.hear(READY_WITHIN)? {
                Some(Reply::Serving(found)) => executables.extend(found),
                _ => {
                    running.stop()?;
                    return Ok(running.failure().expect("it has been stopped"));
                }
            }
            self.running.push(running);
        }
        executables.sort();
        executables.dedup();
        Ok(self.dead_service()?.unwrap_or(Services::Ready { executables }))
    }

    /// The first service that has died since it got ready, as a [`Services::Failed`].
    pub fn dead_service(&mut self) -> Result<Option<Services>> {
        for service in self.running.iter_mut().filter(|service| service.ended.is_none()) {
            service.hear(Duration::ZERO)?;
        }
        Ok(self.running.iter().find_map(ServiceCell::failure).map(|failed| self.redacted(failed)))
    }

    fn redacted(&self, mut services: Services) -> Services {
        if let Services::Failed { output, .. } = &mut services {
            *output = self.secrets.redact(output);
        }
        services
    }

    /// Lines about a dead service, or nothing.
    pub(super) fn obituary(&mut self) -> Result<String> {
        Ok(match self.dead_service()? {
            Some(Services::Failed { name, reason, output }) => {
                format!("\nservice `{name}` {reason}\n{output}")
            }
            _ => String::new(),
        })
    }
}

impl ServiceCell {
    /// Returns any news but that of its end, which is kept.
    fn hear(&mut self, within: Duration) -> Result<Option<Reply>> {
        if ready([Some(self.socket.as_fd())], within)? == [true] {
            match next_reply(&self.socket)?.0 {
                Reply::Done(done) => self.ended = Some(done.outcome),
                news => return Ok(Some(news)),
            }
        }
        Ok(None)
    }

    /// When this returns, its ports are free.
    fn stop(&mut self) -> Result<()> {
        // It may have ended by itself.
        let _ = self.socket.write_all(&[0]);
        while self.ended.is_none() {
            self.hear(READY_WITHIN)?;
        }
        Ok(())
    }

    fn failure(&self) -> Option<Services> {
        self.ended.as_ref().map(|outcome| failure(&self.name, "", outcome))
    }
}

fn failure(name: &str, subject: &str, Outcome { exit, stdout, stderr, .. }: &Outcome) -> Services {
    let reason = match exit {
        Exit::Code(code) => format!("exited with status {code}"),
        Exit::Signal(signal) => format!("was killed by signal {signal}"),
        Exit::Over(limit) => format!("passed its {limit:?} limit").to_lowercase(),
        Exit::Stopped => format!("was not ready after {} s", READY_WITHIN.as_secs()),
        Exit::NotStarted(why) => format!("did not start: {why}"),
    };
    let (reason, output) = (format!("{subject}{reason}"), format!("{stdout}{stderr}"));
    Services::Failed { name: name.into(), reason, output }
}

pub fn check(services: &[Service]) -> Result<(), Stop> {
    services.iter().try_for_each(|service| readiness(service).map(drop))
}

fn readiness(service: &Service) -> Result<Readiness, Stop> {
    let refuse = |url| {
        Stop::usage(format!("service `{}` cannot be polled at `{url}`", service.name))
            .help("give `ready` a loopback address, such as \"http://127.0.0.1:8080/health\" or \"tcp://127.0.0.1:8080\", or a text that the service prints, such as \"output:listening\"")
    };
    let Some(ready) = &service.ready else { return Ok(Readiness::StaysAlive) };
    parse(ready).ok_or_else(|| refuse(ready))
}

fn parse(url: &str) -> Option<Readiness> {
    if let Some(text) = url.strip_prefix("output:").filter(|text| !text.is_empty()) {
        return Some(Readiness::Prints(text.into()));
    }
    let (scheme, rest) = url.split_once("://").filter(|_| !url.contains(char::is_whitespace))?;
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (host, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
        Some((host, port)) => (host, port.parse().ok()?),
        None if scheme == "http" => (authority, 80),
        None => return None,
    };
    let ips: Vec<IpAddr> = match host {
        "localhost" => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
        _ => vec![
            host.trim_matches(['[', ']'])
                .parse()
                .ok()
                .filter(|ip: &IpAddr| ip.is_loopback() || ip.is_unspecified())?,
        ],
    };
    let request = match scheme {
        "http" => {
            Some(format!("GET /{path} HTTP/1.1\r\nHost: {authority}\r\nConnection: close\r\n\r\n"))
        }
        "tcp" => None,
        _ => return None,
    };
    Some(Readiness::Answers {
        addresses: ips.into_iter().map(|ip| SocketAddr::new(ip, port)).collect(),
        request,
    })
}
