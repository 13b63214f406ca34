#include "verifier/support/process.h"

#include "verifier/support/budget.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <memory>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

namespace boundsmith {
namespace {

void check(bool succeeded, const char *doing) {
    if (!succeeded) {
        throw std::system_error(errno, std::generic_category(), doing);
    }
}

} // namespace

// Unlike a pipe it never fills, so neither side has to wait for the other.
class MemoryFile {
public:
    MemoryFile() : descriptor_(memfd_create("boundsmith", MFD_CLOEXEC)) {
        check(descriptor_ >= 0, "memfd_create");
    }
    MemoryFile(const MemoryFile &) = delete;
    MemoryFile &operator=(const MemoryFile &) = delete;
    ~MemoryFile() { close(descriptor_); }

    int descriptor() const { return descriptor_; }

    void write(const std::string &text) const {
        check(pwrite(descriptor_, text.data(), text.size(), 0) == static_cast<ssize_t>(text.size()), "write");
    }

    std::string read() const {
        struct stat status{};
        check(fstat(descriptor_, &status) == 0, "fstat");
        std::string text(static_cast<size_t>(status.st_size), '\0');
        check(pread(descriptor_, text.data(), text.size(), 0) == status.st_size, "read");
        return text;
    }

private:
    int descriptor_;
};

namespace {

struct Redirections {
    Redirections() { posix_spawn_file_actions_init(&actions); }
    Redirections(const Redirections &) = delete;
    Redirections &operator=(const Redirections &) = delete;
    ~Redirections() { posix_spawn_file_actions_destroy(&actions); }

    void add(int ours, int theirs) { posix_spawn_file_actions_adddup2(&actions, ours, theirs); }

    posix_spawn_file_actions_t actions{};
};

int wait_for(pid_t child) {
    int status = 0;
    check(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child, "waitpid");
    return as_a_shell_does(status);
}

pid_t spawn(std::vector<std::string> words, const posix_spawn_file_actions_t *streams,
            const posix_spawnattr_t *attributes) {
    std::vector<char *> arguments(words.size() + 1);
    std::transform(words.begin(), words.end(), arguments.begin(), [](std::string &word) {
        return word.data();
    });
    pid_t child = 0;
    if (const int error =
            posix_spawnp(&child, arguments[0], streams, attributes, arguments.data(), environ)) {
        throw std::system_error(error, std::generic_category(), "cannot run " + words[0]);
    }
    return child;
}

// Gives the status as waitpid does, and whether the deadline came first. A program that `is_apart` has a
// process group of its own.
std::pair<int, bool> watch(const std::vector<std::string> &command, const posix_spawn_file_actions_t *streams,
                           bool is_apart, std::chrono::steady_clock::time_point deadline) {
    sigset_t watched;
    sigset_t before;
    sigemptyset(&watched);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM}) {
        sigaddset(&watched, number);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &before);
    const std::unique_ptr<sigset_t, void (*)(sigset_t *)> unblock(&before, [](sigset_t *mask) {
        sigprocmask(SIG_SETMASK, mask, nullptr);
    });
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(
        &attributes, is_apart ? POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP : POSIX_SPAWN_SETSIGMASK);
    const pid_t child = spawn(command, streams, &attributes);
    posix_spawnattr_destroy(&attributes);
    int status = 0;
    bool has_timed_out = false;
    while (waitpid(child, &status, WNOHANG) == 0) {
        constexpr timespec a_while{0, 200'000'000};
        siginfo_t received{};
        const bool is_signalled =
            sigtimedwait(&watched, &received, &a_while) > 0 && received.si_signo != SIGCHLD;
        if (is_signalled && (received.si_signo == SIGINT || received.si_signo == SIGTERM) &&
            deadline != decltype(deadline)::max()) {
            stop_for_a_signal();
        }
        // A program that is told to stop gets a moment to do so.
        deadline =
            must_stop() ? std::min(deadline, std::chrono::steady_clock::now() + std::chrono::seconds(1))
                        : deadline;
        has_timed_out = std::chrono::steady_clock::now() > deadline;
        if (has_timed_out || (is_signalled && is_apart)) {
            kill(is_apart ? -child : child, SIGKILL);
        }
        if (is_signalled && is_apart) {
            throw std::system_error(EINTR, std::generic_category(), "stopped");
        }
        // The terminal signals the whole group, so the program has had those already.
        if (is_signalled && received.si_code != SI_KERNEL) {
            kill(child, received.si_signo);
        }
    }
    return {status, has_timed_out && WIFSIGNALED(status)};
}

std::set<pid_t> children() {
    std::set<pid_t> all;
    for (const std::filesystem::directory_entry &process : std::filesystem::directory_iterator("/proc")) {
        std::string line;
        std::getline(std::ifstream(process.path() / "stat"), line);
        // The name is followed by a letter for the state, and then by the parent.
        if (const size_t end = line.rfind(") ");
            end != std::string::npos && std::stoi(line.substr(end + 4)) == getpid()) {
            all.insert(std::stoi(line));
        }
    }
    return all;
}

// The children of each that dies become this process's own.
void kill_children_but(const std::set<pid_t> &spared) {
    for (bool has_killed = true; std::exchange(has_killed, false);) {
        for (const pid_t child : children()) {
            has_killed |=
                !spared.contains(child) && kill(child, SIGKILL) == 0 && waitpid(child, nullptr, 0) == child;
        }
    }
}

} // namespace

Finished run_program(const std::vector<std::string> &command, const std::string &input) {
    const MemoryFile in;
    const MemoryFile out;
    const MemoryFile err;
    in.write(input);
    Redirections streams;
    streams.add(in.descriptor(), STDIN_FILENO);
    streams.add(out.descriptor(), STDOUT_FILENO);
    streams.add(err.descriptor(), STDERR_FILENO);
    const int status = wait_for(spawn(command, &streams.actions, nullptr));
    return {status, out.read(), err.read()};
}

int as_a_shell_does(int status) {
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int run_in_foreground(const std::vector<std::string> &command, bool output_to_errors) {
    Redirections moved;
    if (output_to_errors) {
        moved.add(STDERR_FILENO, STDOUT_FILENO);
    }
    return watch(command, &moved.actions, false, std::chrono::steady_clock::time_point::max()).first;
}

Ending run_within(const std::vector<std::string> &command, std::chrono::seconds limit, Streams streams) {
    const MemoryFile output;
    check(fcntl(output.descriptor(), F_SETFL, O_APPEND) == 0, "fcntl");
    Redirections moved;
    if (streams == Streams::captured) {
        posix_spawn_file_actions_addopen(&moved.actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        moved.add(output.descriptor(), STDERR_FILENO);
    }
    if (streams != Streams::inherited) {
        moved.add(STDERR_FILENO, STDOUT_FILENO);
    }
    check(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0, "prctl");
    const std::set<pid_t> others = children();
    const auto [status, has_timed_out] = watch(
        command, &moved.actions, streams == Streams::captured, std::chrono::steady_clock::now() + limit);
    if (has_timed_out || must_stop()) {
        kill_children_but(others);
    }
    return {as_a_shell_does(status), has_timed_out, output.read()};
}

bool wait_for_orphans(std::chrono::seconds limit) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
        if (ended == 0 && (must_stop() || std::chrono::steady_clock::now() > deadline)) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(ended == 0 ? 20 : 0));
    }
    return errno == ECHILD;
}

std::string describe_status(int status) {
    const char *name = status > 128 ? sigabbrev_np(status - 128) : nullptr;
    return name != nullptr ? std::string("was killed by SIG") + name
                           : "exited with status " + std::to_string(status);
}

std::optional<std::string>
in_isolation(std::chrono::seconds limit, const std::function<std::string()> &work) {
    const MemoryFile out;
    const pid_t child = fork();
    check(child >= 0, "fork");
    if (child == 0) {
        alarm(static_cast<unsigned>(limit.count()));
        try {
            out.write(work());
        } catch (...) {
            _exit(1);
        }
        _exit(0);
    }
    return wait_for(child) == 0 ? std::optional(out.read()) : std::nullopt;
}

Conversation::Conversation(const std::vector<std::string> &command, int shared)
    : err_(std::make_unique<MemoryFile>()) {
    std::array<int, 2> ends{};
    check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0, "socketpair");
    check(fcntl(err_->descriptor(), F_SETFL, O_APPEND) == 0, "fcntl");
    socket_ = ends[0];
    Redirections streams;
    streams.add(ends[1], STDIN_FILENO);
    streams.add(ends[1], STDOUT_FILENO);
    streams.add(err_->descriptor(), STDERR_FILENO);
    streams.add(shared, 3);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    child_ = spawn(command, &streams.actions, &attributes);
    posix_spawnattr_destroy(&attributes);
    close(ends[1]);
}

Conversation::~Conversation() {
    close(socket_);
    if (child_ != 0) {
        kill(-child_, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(child_, nullptr, 0));
    }
}

std::optional<std::string>
Conversation::ask(const std::string &line, const std::function<bool()> &is_patient) {
    check(ftruncate(err_->descriptor(), 0) == 0, "ftruncate");
    const std::string question = line + '\n';
    std::string answer;
    for (size_t sent = 0; !answer.ends_with('\n');) {
        const bool is_asking = sent < question.size();
        pollfd ready{socket_, static_cast<short>(is_asking ? POLLOUT : POLLIN), 0};
        if (poll(&ready, 1, 100) <= 0) {
            if (!is_patient()) {
                return std::nullopt;
            }
            continue;
        }
        std::array<char, 65536> part; // NOLINT(*-member-init)
        const ssize_t moved =
            is_asking ? send(socket_, &question[sent], question.size() - sent, MSG_NOSIGNAL | MSG_DONTWAIT)
                      : recv(socket_, part.data(), part.size(), 0);
        if (moved <= 0) {
            return std::nullopt;
        }
        sent += is_asking ? static_cast<size_t>(moved) : 0;
        answer.append(part.data(), is_asking ? 0 : static_cast<size_t>(moved));
    }
    return answer;
}

std::chrono::nanoseconds Conversation::processor_time() const {
    clockid_t clock = 0;
    timespec used{};
    if (clock_getcpuclockid(child_, &clock) == 0) {
        clock_gettime(clock, &used);
    }
    return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

Finished Conversation::end() {
    kill(-child_, SIGKILL);
    const int status = wait_for(std::exchange(child_, 0));
    return {status, "", err_->read()};
}

} // namespace boundsmith
