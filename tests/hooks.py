"""The webhooks that the stand-ins' services would send, with the members of their documentation that matter."""
import base64
from urllib.parse import quote

from ci_services import GitLab


def follow_options(service):
    place = "/acme/tools" if isinstance(service, GitLab) else "/ci/job/team"
    return "--follow", f"shop={service.url}{place}", "--poll", "50ms"


def payload(service, build):
    if isinstance(service, GitLab):
        return {"object_kind": "build", "build_id": build.number, "build_name": build.job, "ref": build.branch,
                "build_status": service.RESULTS[build.outcome], "build_started_at": build.time(),
                "repository": {"homepage": f"{service.url}/acme/tools/app"}}
    job = f"job/team/job/app/job/{quote(service.name_of(build))}/"
    return {"name": build.branch, "url": job,
            "build": {"number": build.number, "phase": "FINALIZED" if build.outcome else "STARTED",
                      "url": f"{job}{build.number}/", "full_url": f"{service.url}/ci/{job}{build.number}/"}}


def announce(server, service, build, members=None, project="shop"):
    """Sends the hook, with the server's token where the service would put it, and returns the answer."""
    basic = "Basic " + base64.b64encode(f"jenkins:{server.token}".encode()).decode()
    name, headers = (("gitlab", {"Authorization": "", "X-Gitlab-Token": server.token}) if isinstance(service, GitLab)
                     else ("jenkins", {"Authorization": basic}))
    return server.post(f"/api/v1/hooks/{name}", {**payload(service, build), **(members or {})}, headers=headers,
                       project=project, default_branch="trunk2").json
