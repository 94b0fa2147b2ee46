#!/bin/sh
# Have the CI system restore .portent/store.db before this, and save it afterwards, also when the job fails.
status=0
portent watch -- make test || status=$?
portent tests import junit.xml
portent verdict
exit "$status"
