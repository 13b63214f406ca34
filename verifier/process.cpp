#include "verifier/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <memory>
#include <system_error>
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

int wait_for(pid_t child) {
    int status = 0;
    check(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child, "waitpid");
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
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

} // namespace

Finished run_program(const std::vector<std::string> &command, const std::string &input) {
    const MemoryFile in;
    const MemoryFile out;
    const MemoryFile err;
    in.write(input);
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, in.descriptor(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&streams, out.descriptor(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, err.descriptor(), STDERR_FILENO);
    const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t *)> cleanup(
        &streams, posix_spawn_file_actions_destroy);
    const pid_t child = spawn(command, &streams, nullptr);
    const int status = wait_for(child);
    return {status, out.read(), err.read()};
}

int run_in_foreground(const std::vector<std::string> &command) {
    sigset_t watched;
    sigset_t before;
    sigemptyset(&watched);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM}) {
        sigaddset(&watched, number);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &before);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const pid_t child = spawn(command, nullptr, &attributes);
    posix_spawnattr_destroy(&attributes);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t received{};
        // The terminal signals the whole group, so the program has had those already.
        if (sigwaitinfo(&watched, &received) > 0 && received.si_signo != SIGCHLD &&
            received.si_code != SI_KERNEL) {
            kill(child, received.si_signo);
        }
    }
    return status;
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
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&streams, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, err_->descriptor(), STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&streams, shared, 3);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    child_ = spawn(command, &streams, &attributes);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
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

Finished Conversation::end() {
    kill(-child_, SIGKILL);
    const int status = wait_for(std::exchange(child_, 0));
    return {status, "", err_->read()};
}

} // namespace boundsmith
