<?xml version="1.0" encoding="ISO-8859-1"?>
<testsuites><testsuite name="s" timestamp="2026-01-31T09:30:00"><testcase classname="a.B" name="c" file="/src/a.py" time="1,5"><failure message="x &amp; y"><![CDATA[trace]]></failure><rerunFailure/></testcase><testcase name="d"><skipped/></testcase><testcase name='e'/></testsuite></testsuites>
