//! Real file servers, on the loopback of a guest of `make test-kernels`.
//!
//! A guest runs one test at a time, and a test one server, so each has its usual port. Servers run
//! in the mount namespace of the first process, because that is where ksmbd looks for a path.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::thread;

use crate::{Mount, command, guest_kernel, try_run, wait_until};

/// How to run a server that exports `/srv/share`, and how to mount that.
pub(crate) struct Recipe {
    /// The scripts that start it, in order.
    steps: &'static [Step],
    /// The script that stops what is not a process.
    stop: &'static str,
    /// The client's type of filesystem, its source and its options.
    pub client: [&'static str; 3],
}

enum Step {
    Run(&'static str),
    /// A program that stays in the foreground, and the port that it will listen on.
    Listen(&'static str, u16),
}

pub(crate) const NFSD: Recipe = Recipe {
    steps: &[
        Step::Run("mkdir -p /run/rpcbind; mount -t nfsd nfsd /proc/fs/nfsd"),
        Step::Listen("rpcbind -f", 111),
        Step::Run("exportfs -i -o rw,no_root_squash,no_subtree_check,fsid=1 127.0.0.1:/srv/share"),
        Step::Listen("rpc.mountd --foreground --port 20048", 20048),
        // A server that starts waits for its former clients, unless it is told that there are none.
        Step::Run("rpc.nfsd --grace-time 10 4; echo Y > /proc/fs/nfsd/v4_end_grace"),
    ],
    stop: "rpc.nfsd 0; exportfs -ua; exportfs -f; umount /proc/fs/nfsd",
    client: ["nfs", "127.0.0.1:/srv/share", "addr=127.0.0.1,nolock,nosharecache"],
};

const SMB_CLIENT: [&str; 3] =
    ["cifs", "//127.0.0.1/share", "vers=3.1.1,username=root,password=test,noperm,nosharesock"];

pub(crate) const SMBD: Recipe = Recipe {
    steps: &[
        Step::Run(
            "mkdir -p /run/samba /var/lib/samba/private
            printf '%s\n' [global] 'smb ports = 445' 'load printers = no' \
                [share] 'path = /srv/share' 'read only = no' > /etc/samba/smb.conf
            printf 'test\ntest\n' | smbpasswd -s -a root",
        ),
        // Samba rounds all times to seconds if those of the share's root are whole.
        Step::Run("touch /srv/share"),
        Step::Listen("smbd --foreground", 445),
    ],
    stop: "",
    client: SMB_CLIENT,
};

pub(crate) const KSMBD_MOUNTD: Recipe = Recipe {
    steps: &[
        Step::Run(
            "mkdir -p /etc/ksmbd; rm -f /etc/ksmbd/ksmbdpwd.db /run/ksmbd.lock; modprobe ksmbd
            printf '%s\n' [global] [share] 'path = /srv/share' 'read only = no' \
                > /etc/ksmbd/ksmbd.conf
            ksmbd.adduser --add-user root --password test",
        ),
        Step::Listen("ksmbd.mountd --nodetach", 445),
    ],
    stop: "ksmbd.control --shutdown",
    client: SMB_CLIENT,
};

/// With `--statfs-passthru` it shows the type of the filesystem under it, as qemu's 9p server does.
pub(crate) const DIOD: Recipe = Recipe {
    steps: &[Step::Listen(
        "diod --foreground --no-auth --statfs-passthru --listen 127.0.0.1:564 --export /srv/share",
        564,
    )],
    stop: "",
    client: ["9p", "127.0.0.1", "trans=tcp,version=9p2000.L,aname=/srv/share,msize=512000"],
};

/// A running server. It stops when dropped.
pub(crate) struct Server {
    stop: &'static str,
    programs: Vec<Child>,
}

impl Server {
    /// `disk` must be on a loop device.
    pub fn start(recipe: &Recipe, disk: &Mount) -> Self {
        assert!(guest_kernel().is_some(), "servers start only in a guest: make test-kernels");
        let run = |script: &str| try_run(&mut shell(script)).unwrap_or_else(|why| panic!("{why}"));
        run(&format!("mkdir -p /srv/share; mount {} /srv/share", disk.device().display()));
        let mut server = Self { stop: recipe.stop, programs: Vec::new() };
        for step in recipe.steps {
            match *step {
                Step::Run(script) => drop(run(script)),
                Step::Listen(line, port) => {
                    let program = shell(&format!("exec {line}")).stdin(Stdio::null()).spawn();
                    server.programs.push(program.unwrap());
                    assert!(wait_until(|| listens_on(port)), "{line} does not listen");
                }
            }
        }
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let stopped = try_run(&mut shell(&format!("{}\numount --lazy /srv/share", self.stop)));
        for program in &mut self.programs {
            let _ = program.kill();
            let _ = program.wait();
        }
        assert!(stopped.is_ok() || thread::panicking(), "cannot stop a server: {stopped:?}");
    }
}

fn shell(script: &str) -> Command {
    command("nsenter --target 1 --mount sh -ec", &[&script])
}

fn listens_on(port: u16) -> bool {
    const LISTEN: &str = "0A";
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(|path| fs::read_to_string(path).unwrap());
    tables.concat().lines().any(|line| {
        let columns: Vec<_> = line.split_whitespace().collect();
        columns[1].ends_with(&format!(":{port:04X}")) && columns[3] == LISTEN
    })
}
