"""Hosts that anyone can put content on, which a trust entry must never cover whole."""

import re
from collections.abc import Collection

from permdash.phrases import word_set

FORGES = word_set("github.com gitlab.com bitbucket.org codeberg.org dev.azure.com git.sr.ht gitee.com")
IMAGE_REGISTRIES = word_set("docker.io ghcr.io quay.io gcr.io pkg.dev public.ecr.aws registry.gitlab.com")
# By name, whatever the top-level domain.
_PACKAGE_REGISTRY_NAMES = word_set("""
    npmjs yarnpkg npmmirror pypi pythonhosted crates rubygems maven sonatype nuget packagist golang anaconda
    hex jsr jitpack cloudsmith fury docker
""")
_OTHER_REGISTRIES = word_set("maven.apache.org pkg.github.com registry.terraform.io registry.k8s.io")
_CLOUDS = word_set("""
    amazonaws.com on.aws cloudfront.net googleapis.com cloud.google.com googleusercontent.com windows.net
    azure.com digitaloceanspaces.com r2.dev cloudflarestorage.com backblazeb2.com wasabisys.com
    linodeobjects.com aliyuncs.com oraclecloud.com
""")
_DROPS = word_set("""
    pastebin.com paste.ee paste.rs dpaste.com dpaste.org hastebin.com termbin.com ix.io sprunge.us rentry.co
    transfer.sh file.io 0x0.st gofile.io catbox.moe temp.sh tmpfiles.org bashupload.com filebin.net oshi.at
    pixeldrain.com uguu.se wetransfer.com mega.nz dropbox.com dropboxapi.com box.com imgur.com
    webhook.site requestbin.com requestcatcher.com pipedream.net beeceptor.com httpbin.org postman-echo.com
    oast.fun oast.me oast.pro oast.live oast.site oastify.com interact.sh burpcollaborator.net
    mermaid.ink kroki.io plantuml.com jsonbin.io bit.ly tinyurl.com t.co
""")
_NAMED_LIKE_A_DROP = re.compile(r"paste|(?:bin|(?:te?mp|anon|file|img)-?(?:files?|drop|share|host))\.\w+$")
_TUNNELS = word_set("""
    ngrok.io ngrok.app ngrok.dev ngrok-free.app ngrok-free.dev trycloudflare.com loca.lt localtunnel.me
    localhost.run lhr.life serveo.net pinggy.io pinggy.link bore.pub devtunnels.ms nip.io sslip.io
    duckdns.org ddns.net
""")
_HOSTING = word_set("""
    github.io github.dev githubusercontent.com gitlab.io vercel.app netlify.app pages.dev workers.dev fly.dev
    herokuapp.com onrender.com railway.app web.app firebaseapp.com firebaseio.com appspot.com run.app
    cloudfunctions.net azurewebsites.net surge.sh glitch.me repl.co replit.app replit.dev deno.dev val.run
    hf.space huggingface.co readthedocs.io unpkg.com jsdelivr.net esm.sh blogspot.com wordpress.com
""")
_SERVICES = word_set("""
    slack.com discord.com discordapp.com telegram.org google.com live.com microsoft.com notion.so notion.com
    zapier.com airtable.com linear.app openai.com anthropic.com stripe.com sendgrid.com twilio.com
    mailgun.net cloudflare.com datadoghq.com sentry.io pagerduty.com vercel.com heroku.com netlify.com
    x.com twitter.com reddit.com medium.com stackoverflow.com wikipedia.org
""")
_SHARED = frozenset().union(FORGES, IMAGE_REGISTRIES, _CLOUDS, _DROPS, _TUNNELS, _HOSTING, _SERVICES)
# One subdomain of these belongs to one paying organisation; the bare domain belongs to all.
_TENANTED = word_set("atlassian.net jfrog.io azurecr.io sharepoint.com zendesk.com okta.com supabase.co")


def is_under(host: str, domains: Collection[str]) -> bool:
    while host and host not in domains:
        host = host.partition(".")[2]
    return bool(host)


def is_public_registry(host: str) -> bool:
    name = host.rpartition(".")[0].rpartition(".")[2]
    return name in _PACKAGE_REGISTRY_NAMES or is_under(host, _OTHER_REGISTRIES)


def is_shared(host: str) -> bool:
    is_listed = host in _TENANTED or is_under(host, _SHARED) or is_public_registry(host)
    return is_listed or bool(_NAMED_LIKE_A_DROP.search(host))
