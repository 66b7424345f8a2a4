/* A process writes its counts of lines in exit. The linker sends _exit here, so that it writes them too. */

void write_counts(void) __asm__("__gcov_dump");
_Noreturn void exit_at_once(int status) __asm__("__real__exit");
_Noreturn void exit_with_counts(int status) __asm__("__wrap__exit");

void exit_with_counts(int status)
{
    write_counts();
    exit_at_once(status);
}
