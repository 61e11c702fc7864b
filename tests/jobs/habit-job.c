/*
 * habit-job is a GPU job with the habits of real programs that gpu-job lacks. Its main thread sits
 * in epoll_wait(), and a worker thread acts on its signals. habits.h lists those signals, and the
 * letters that the job prints.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "habits.h"
#include "job_queues.h"
#include "kfd.h"
#include "number.h"

#define PAGE_BYTES 4096
#define HANDLED_FAULTS 10
#define TIMER_TICKS 10
#define TICK_US 4000

static const char usage[] =
	"usage: habit-job [--gpus INDEX] [--name NAME] [--signals HOW] [--checkpoint] --progress "
	"FILE\n"
	"SIGUSR1 takes a checkpoint, which needs the GPU. SIGTERM ends the job, with --checkpoint\n"
	"after a checkpoint. HOW says which thread takes those two signals:\n"
	"  any       a handler runs on any thread, since none blocks anything (the default)\n"
	"  thread    a handler runs on another thread than the main one\n"
	"  sigwait   every thread blocks them, and one calls sigwait()";

static struct {
	unsigned gpu;
	const char *signals, *progress_path;
	bool checkpoints;
} options = { .signals = "any" };

static char **arguments;
static sigset_t operator_signals;
static int requests[2], end_main_fd;
static char *guard_page;
static sem_t ticks;

static void print_mark(char mark)
{
	if (write(STDOUT_FILENO, &mark, 1) != 1)
		_exit(EXIT_FAILURE);
}

static void forward_to_worker(int number)
{
	int saved_errno = errno;

	if (write(requests[1], &number, sizeof(number)) != sizeof(number))
		_exit(EXIT_FAILURE);
	errno = saved_errno;
}

static void count_tick(int number)
{
	(void)number;
	sem_post(&ticks);
}

/* A fault elsewhere than on the guard page happens again without the handler, and is fatal. */
static void open_guard_page(int number, siginfo_t *fault, void *context)
{
	(void)context;
	if (fault->si_addr != guard_page || mprotect(guard_page, PAGE_BYTES, PROT_WRITE))
		signal(number, SIG_DFL);
}

static void touch_guard_page(void)
{
	for (int i = 0; i < HANDLED_FAULTS; i++) {
		mprotect(guard_page, PAGE_BYTES, PROT_NONE);
		*(volatile char *)guard_page = 1;
	}
	print_mark(MARK_FAULTS_HANDLED);
}

static void crash(void)
{
	mprotect(guard_page, PAGE_BYTES, PROT_NONE);
	*(volatile char *)(guard_page + 1) = 1;
}

static void run_timer(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, TICK_US }, { 0, TICK_US } }, NULL);
	for (int seen = 0; seen < TIMER_TICKS;)
		seen += sem_wait(&ticks) == 0;
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	print_mark(MARK_TIMER_DONE);
}

static void fork_and_wait(void)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(EXIT_SUCCESS);
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status)
		errx(EXIT_FAILURE, "a child failed");
	print_mark(MARK_COUNTED);
}

static void take_checkpoint(void)
{
	job_queues_run_packet();
	print_mark(MARK_CHECKPOINT);
}

static void act_on_habit(enum habit habit)
{
	switch (habit) {
	case HABIT_FORK:
		fork_and_wait();
		break;
	case HABIT_EXEC:
		execvp(arguments[0], arguments);
		err(EXIT_FAILURE, "running %s again", arguments[0]);
	case HABIT_END_MAIN:
		eventfd_write(end_main_fd, 1);
		break;
	case HABIT_CRASH:
		crash();
		break;
	case HABIT_FAULT:
		touch_guard_page();
		break;
	case HABIT_RUN_TIMER:
		run_timer();
		break;
	default:
		print_mark(MARK_COUNTED);
	}
}

static void *serve_requests(void *unused)
{
	for (int number; TEMP_FAILURE_RETRY(read(requests[0], &number, sizeof(number))) > 0;) {
		if (number >= SIGRTMIN)
			act_on_habit((enum habit)(number - SIGRTMIN));
		else if (number == SIGUSR1 || options.checkpoints)
			take_checkpoint();
		if (number == SIGTERM)
			break;
	}
	job_queues_stop();
	exit(EXIT_SUCCESS);
	return unused;
}

static void *wait_for_signals(void *unused)
{
	for (int number; sigwait(&operator_signals, &number) == 0;)
		forward_to_worker(number);
	return unused;
}

static void start_thread(void *(*function)(void *))
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, function, NULL);
	if (errno)
		err(EXIT_FAILURE, "starting a thread");
}

static void install_handlers(void)
{
	struct sigaction fault = { .sa_sigaction = open_guard_page, .sa_flags = SA_SIGINFO };
	struct sigaction forward = { .sa_handler = forward_to_worker, .sa_flags = SA_RESTART };
	struct sigaction tick = { .sa_handler = count_tick, .sa_flags = SA_RESTART };

	sigaction(SIGSEGV, &fault, NULL);
	sigaction(SIGALRM, &tick, NULL);
	sigaction(SIGTERM, &forward, NULL);
	sigaction(SIGUSR1, &forward, NULL);
	for (int habit = 0; habit < HABIT_COUNT; habit++)
		sigaction(HABIT_SIGNAL(habit), &forward, NULL);
	sigemptyset(&operator_signals);
	sigaddset(&operator_signals, SIGTERM);
	sigaddset(&operator_signals, SIGUSR1);
}

static bool takes_signals_by(const char *how)
{
	return strcmp(options.signals, how) == 0;
}

static void parse_arguments(int argc, char **argv)
{
	static const struct option known[] = {
		{ "gpus", required_argument, NULL, 'g' },
		{ "name", required_argument, NULL, 'n' },
		{ "signals", required_argument, NULL, 's' },
		{ "progress", required_argument, NULL, 'p' },
		{ "checkpoint", no_argument, NULL, 'c' },
		{ 0 },
	};

	arguments = argv;
	for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
		if (option == 'g')
			options.gpu = parse_number(optarg, MAX_GPUS - 1);
		else if (option == 'n')
			prctl(PR_SET_NAME, optarg);
		else if (option == 's')
			options.signals = optarg;
		else if (option == 'p')
			options.progress_path = optarg;
		else if (option == 'c')
			options.checkpoints = true;
		else
			errx(EXIT_USAGE, "%s", usage);
	}
	if (optind < argc || !options.progress_path ||
	    !(takes_signals_by("any") || takes_signals_by("thread") || takes_signals_by("sigwait")))
		errx(EXIT_USAGE, "%s", usage);
}

int main(int argc, char **argv)
{
	struct epoll_event event = { .events = EPOLLIN };
	int epoll_fd = epoll_create1(EPOLL_CLOEXEC);

	parse_arguments(argc, argv);
	end_main_fd = eventfd(0, EFD_CLOEXEC);
	guard_page = mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (guard_page == MAP_FAILED || pipe2(requests, O_CLOEXEC) || sem_init(&ticks, 0, 0) ||
	    epoll_ctl(epoll_fd, EPOLL_CTL_ADD, end_main_fd, &event))
		err(EXIT_FAILURE, "setting up");
	install_handlers();
	if (takes_signals_by("sigwait")) {
		pthread_sigmask(SIG_BLOCK, &operator_signals, NULL);
		start_thread(wait_for_signals);
	}
	job_queues_start(options.gpu, options.progress_path);
	start_thread(serve_requests);
	if (takes_signals_by("thread"))
		pthread_sigmask(SIG_BLOCK, &operator_signals, NULL);
	print_mark(MARK_READY);
	while (epoll_wait(epoll_fd, &event, 1, -1) < 0)
		print_mark(MARK_EINTR);
	print_mark(MARK_MAIN_ENDED);
	return (int)syscall(SYS_exit, EXIT_SUCCESS);
}
