# A job's `run` playbook. Needs portent on the node's PATH, and portent_builds_url among the job's variables: the
# address of this job's builds, as a browser shows it.
#
# Nodes are thrown away, so each build imports its memory from Zuul's own records, which no change can write. Its
# store, with this run in it, is published with its logs whether it passed or not.
- hosts: all
  environment:
    PORTENT_STORE: "{{ ansible_user_dir }}/zuul-output/logs/portent.db"
    ZUUL_UUID: "{{ zuul.build }}"
    ZUUL_JOB: "{{ zuul.job }}"
    ZUUL_BRANCH: "{{ zuul.branch | default('') }}"
    ZUUL_CHANGE: "{{ zuul.change | default('') }}"
  tasks:
    - name: Learn from earlier builds
      command: portent logs import {{ portent_builds_url | quote }} --limit 100
      failed_when: false

    - block:
        - name: Run the tests
          shell:
            chdir: "{{ zuul.project.src_dir }}"
            cmd: portent watch -- make test
      always:
        - name: Give the verdict
          shell:
            chdir: "{{ zuul.project.src_dir }}"
            cmd: portent tests import junit.xml; portent verdict
          failed_when: false
