#include "call.hpp"

#include <pthread.h>

#include <atomic>
#include <csignal>

namespace binding {

namespace {

/// Calls that ask fewer times than this are too short to be worth a system call.
constexpr int fewest_checks = 4;

std::atomic<bool> was_interrupted = false;
void (*pythons_handler)(int) = nullptr;
// Only the main thread touches this.
int checks = 0;
unsigned long main_thread = 0;

void on_interrupt(int signal) {
  was_interrupted = true;
  pythons_handler(signal);
}

/// Python's handler only notes the signal, for code that holds the GIL, so ours goes in front of it.
void watch_interrupts() {
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN || (action.sa_flags & SA_SIGINFO) != 0) {
    return;
  }
  if (pythons_handler == nullptr) pythons_handler = action.sa_handler;
  if (action.sa_handler != pythons_handler) return;
  action.sa_handler = on_interrupt;
  sigaction(SIGINT, &action, nullptr);
}

bool should_stop() {
  // Each call of signal.signal puts Python's back.
  if (++checks == fewest_checks) watch_interrupts();
  return was_interrupted;
}

bool (*begin_checks())() {
  if (PyThread_get_thread_ident() != main_thread) return nullptr;
  checks = 0;
  was_interrupted.store(false, std::memory_order_relaxed);
  return should_stop;
}

struct Loan {
  PyObject* owner;
  Loan* next = nullptr;
};

std::atomic<Loan*> returned_loans = nullptr;

int drop_returned_loans(void* /*unused*/) {
  for (Loan* loan = returned_loans.exchange(nullptr); loan != nullptr;) {
    Py_DECREF(loan->owner);
    delete std::exchange(loan, loan->next);
  }
  return 0;
}

void return_loan(void* context) {
  auto* const loan = static_cast<Loan*>(context);
  Loan* first = returned_loans;
  do {
    loan->next = first;
  } while (!returned_loans.compare_exchange_weak(first, loan));
  if (first == nullptr && Py_IsInitialized() != 0) Py_AddPendingCall(drop_returned_loans, nullptr);
}

void raise(const sf::Error& error) {
  const auto says = [&](std::string_view words) {
    return std::string_view(error.what()).find(words) != std::string_view::npos;
  };
  const auto from_numpy = [](const char* module, const char* name) -> nb::object {
    return nb::module_::import_(module).attr(name);
  };
  nb::object type;
  switch (error.kind()) {
    case sf::ErrorKind::value:
      type = nb::borrow(says("does not fit") ? PyExc_OverflowError : PyExc_ValueError);
      break;
    case sf::ErrorKind::index:
      type = says("there is no axis") ? from_numpy("numpy.exceptions", "AxisError")
                                      : nb::borrow(PyExc_IndexError);
      break;
    case sf::ErrorKind::type: type = nb::borrow(PyExc_TypeError); break;
    case sf::ErrorKind::memory: type = nb::borrow(PyExc_MemoryError); break;
    case sf::ErrorKind::file:
      type = nb::borrow(says("No such file") ? PyExc_FileNotFoundError : PyExc_OSError);
      break;
    case sf::ErrorKind::singular: type = from_numpy("numpy.linalg", "LinAlgError"); break;
    default: type = nb::borrow(PyExc_RuntimeError);
  }
  PyErr_SetObject(type.ptr(),
                  nb::steal(PyUnicode_DecodeFSDefault(error.what())).attr("replace")("sf::", "sf.").ptr());
}

}  // namespace

Released::Released() : interrupts_(begin_checks()), thread_(PyEval_SaveThread()) {}

Released::~Released() {
  PyEval_RestoreThread(thread_);
  // A pending call waits for the main thread, which may be blocked for long.
  if (returned_loans.load(std::memory_order_relaxed) != nullptr) drop_returned_loans(nullptr);
}

void set_python_error() {
  try {
    throw;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const sf::Error& error) {
    raise(error);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  }
}

sf::Lender lent_by(nb::object owner, bool is_read_only) {
  return {return_loan, new Loan{owner.release().ptr()}, is_read_only};
}

void bind_calls() {
  main_thread =
      nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  watch_interrupts();
  pthread_atfork(nullptr, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const sf::Error& error) {
      raise(error);
    }
  });
}

}  // namespace binding
