<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="9" failures="3" errors="1" time="1.25">
 <testsuite name="acme.http" tests="7" failures="2" errors="1" time="0.084" skipped="2" timestamp="2027-01-02T03:00:00">
  <testcase name="task/is-created (http)" classname="acme.http" status="passed" time="0.012"></testcase>
  <testcase name="claim/second-agent (http)" classname="acme.http" status="failed" time="0.012">
   <failure message="code/status: want 409 for TASK_OWNED, got 403 TASK_OWNED" type="code/status">code/status (error)&#xA;  testdata/contract.yaml:2:3  TASK_OWNED: {status: 409, exit: 3}&#xA;  want   409 for TASK_OWNED&#xA;  got    403 TASK_OWNED&#xA;  from   step 3: POST http://localhost:8080/tasks/t_81/claim&#xA;  curl   curl -i -X POST http://localhost:8080/tasks/t_81/claim -H &#39;Authorization: [redacted]&#39;&#xA;  rerun  conform run --url http://localhost:8080 --cli ./coord --only claim/second-agent --label-filter http&#xA;</failure>
  </testcase>
  <testcase name="claim/race (http)" classname="acme.http" status="failed" time="0.012">
   <failure message="code/status: want 409 for TASK_OWNED, got 403 TASK_OWNED" type="code/status">code/status (error)&#xA;  testdata/contract.yaml:2:3  TASK_OWNED: {status: 409, exit: 3}&#xA;  want   409 for TASK_OWNED&#xA;  got    403 TASK_OWNED&#xA;  from   POST http://localhost:8080/tasks/t_82/claim&#xA;  curl   curl -i -X POST http://localhost:8080/tasks/t_82/claim -H &#39;Authorization: [redacted]&#39;&#xA;flaky: 1 of 4 runs did not pass (25%)&#xA;  rerun  conform run --url http://localhost:8080 --cli ./coord --only claim/race --label-filter http&#xA;</failure>
  </testcase>
  <testcase name="probe/wrong-method/tasks (http)" classname="acme.http" status="passed" time="0.012">
   <system-out>http/allow-on-405 (warning)&#xA;  want   an Allow header&#xA;  got    none&#xA;  from   PUT http://localhost:8080/tasks&#xA;  rerun  conform run --url http://localhost:8080 --cli ./coord --only probe/wrong-method/tasks --label-filter http&#xA;</system-out>
  </testcase>
  <testcase name="wait/runs-out (http)" classname="acme.http" status="error" time="0.012">
   <error message="the target is busy: it still answered 503 after 2 retries" type="error">the target is busy: it still answered 503 after 2 retries&#xA;  rerun  conform run --url http://localhost:8080 --cli ./coord --only wait/runs-out --label-filter http&#xA;</error>
  </testcase>
  <testcase name="probe/getLease/valid (http)" classname="acme.http" status="skipped" time="0.012">
   <skipped message="no request of getLease worked: it answered 404 NOT_FOUND: &#34;There is no lease l_0be3b02d8a397193.&#34;"></skipped>
  </testcase>
  <testcase name="probe/getLease/bad-auth (http)" classname="acme.http" status="skipped" time="0.012">
   <skipped message="no request of getLease worked: it answered 404 NOT_FOUND: &#34;There is no lease l_f7d176a95913c88a.&#34;"></skipped>
  </testcase>
 </testsuite>
 <testsuite name="acme.cli" tests="1" failures="0" errors="0" time="0.012" skipped="1" timestamp="2027-01-02T03:00:00">
  <testcase name="task/unknown-id (cli)" classname="acme.cli" status="skipped" time="0.012">
   <skipped message="a known failure, in the baseline"></skipped>
   <system-out>exit/for-code (error)&#xA;  testdata/contract.yaml:3:3  NOT_FOUND: {status: 404, exit: 4}&#xA;  want   exit 4 for NOT_FOUND&#xA;  got    exit 1&#xA;  from   ./coord task show t_0&#xA;  rerun  conform run --url http://localhost:8080 --cli ./coord --only task/unknown-id --label-filter cli&#xA;</system-out>
  </testcase>
 </testsuite>
 <testsuite name="acme.run" tests="1" failures="1" errors="0" time="0" skipped="0" timestamp="2027-01-02T03:00:00">
  <testcase name="the run as a whole (run)" classname="acme.run" status="failed" time="0">
   <failure message="envelope/request-id-varies: want a new request id for each request, got &#34;req-0&#34; in every error on http" type="envelope/request-id-varies">envelope/request-id-varies (error)&#xA;  presets/coord.yaml:23:3&#xA;  want   a new request id for each request&#xA;  got    &#34;req-0&#34; in every error on http&#xA;coverage of codes is 2/3, below the minimum of 100%&#xA;</failure>
  </testcase>
 </testsuite>
</testsuites>
