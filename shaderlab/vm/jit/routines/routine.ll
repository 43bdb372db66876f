; The frame around every routine. Each thread runs it once, and claims tasks until none is left.
; `%run` has the number of tasks, how many are claimed, how many are done, and then the arguments.
; A thread whose patience is negative leaves after its first task.

define i32 @kernel(ptr %run, ptr, ptr, i32 %patience) nounwind alignstack(64) "min-legal-vector-width"="512" {
entry:
$variables
  %tasks = load i32, ptr %run
  %claimed.at = getelementptr i64, ptr %run, i32 1
  %done.at = getelementptr i64, ptr %run, i32 2
  br label %claim

claim:
  %task = atomicrmw add ptr %claimed.at, i32 1 monotonic
  %more = icmp slt i32 %task, %tasks
  br i1 %more, label %body, label %linger

body:
$body
  atomicrmw add ptr %done.at, i32 1 release
  %wants.one = icmp slt i32 %patience, 0
  br i1 %wants.one, label %leave.the.rest, label %claim

leave.the.rest:
  ret i32 0

; Other threads may still be at their last task. The result is whether all are done.
linger:
  %looks = phi i32 [0, %claim], [%looks.next, %look.again]
  %done = load atomic i32, ptr %done.at acquire, align 4
  %are.done = icmp eq i32 %done, %tasks
  br i1 %are.done, label %gone, label %look.again

look.again:
  %looks.next = add i32 %looks, 1
  %is.patient = icmp ult i32 %looks, %patience
  br i1 %is.patient, label %linger, label %gone

gone:
  %result = zext i1 %are.done to i32
  ret i32 %result
}

$declarations

!0 = !{!"branch_weights", i32 1000, i32 1}
