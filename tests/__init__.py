from tests.support import aws_guard

aws_guard.guard_this_process()
