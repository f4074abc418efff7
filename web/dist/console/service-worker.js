(function(){var e=/^\/(api|assets|mail|widget|mcp|healthz|readyz|metrics)(\/|$)|\.\w+$/;function t(t){return!e.test(new URL(t).pathname)}async function n(){return(await self.clients.matchAll({type:`window`,includeUncontrolled:!0})).filter(({url:e,frameType:n})=>n!==`nested`&&t(e))}function r(e,t){e.postMessage(t)}async function i(e){let[t]=await n();return t?(r(t,{type:`open`,path:e}),t.focus().catch(()=>self.clients.openWindow(e))):self.clients.openWindow(e)}var a=[502,503,504];function o(e){let t=[`cors`,`no-cors`,`same-origin`].map(e=>({condition:{requestMode:e},source:`network`}));e.waitUntil(Promise.allSettled([e.addRoutes?.(t)]))}function s(){return new Response(`<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <meta name="color-scheme" content="light dark" />
    <title>Offline · Pagehand</title>
    <style>
      body {
        display: grid;
        place-content: center;
        min-height: 100dvh;
        margin: 0;
        padding: 0 24px;
        background: light-dark(#f4f4f6, #0d0e12);
        color: light-dark(#1b1c23, #ececf1);
        font:
          1rem / 1.5 system-ui,
          sans-serif;
        text-align: center;
      }

      h1 {
        margin: 0;
        font-size: 1.25rem;
      }

      button {
        padding: 10px 20px;
        border: 0;
        border-radius: 8px;
        background: #4f46e5;
        color: #fff;
        font: inherit;
        cursor: pointer;
      }
    </style>
  </head>
  <body>
    <main>
      <h1>Pagehand cannot be reached</h1>
      <p>Check your connection. The console opens as soon as the server answers, and your drafts are kept.</p>
      <button type="button">Try again</button>
    </main>
    <script>
      const retry = () => location.reload();
      document.querySelector("button").addEventListener("click", retry);
      addEventListener("online", retry);
      setTimeout(retry, 10000);
    <\/script>
  </body>
</html>
`,{status:503,headers:{"Content-Type":`text/html; charset=utf-8`}})}function c({id:e}){return new Promise((t,n)=>{let r=indexedDB.open(`pagehand.console.alerts`);r.onerror=n,r.onupgradeneeded=()=>r.result.createObjectStore(`claims`).createIndex(`at`,`at`),r.onsuccess=()=>{let n=r.result.transaction(`claims`,`readwrite`),i=n.objectStore(`claims`),a=i.index(`at`).getAllKeys(IDBKeyRange.upperBound(Date.now()-1728e5));a.onsuccess=()=>{for(let e of a.result)i.delete(e)},i.add({at:Date.now()},e),n.oncomplete=()=>t(!0),n.onabort=()=>t(n.error?.name!==`ConstraintError`),r.result.close()}}).catch(()=>!0)}function l(e,t,n){let r={body:t.body,tag:t.tag,icon:`/assets/icon-192.png`,badge:`/assets/icon-badge.png`,renotify:n.news,silent:n.silent,requireInteraction:t.kind===`approval`,data:{alert:t,shownAt:Date.now()}};return e.showNotification(t.title,r)}async function u(e){await c(e)?await l(self.registration,e,{news:!0,silent:!1}):await d(e);let t=await n();for(let e of t)r(e,{type:`shown`});t.some(f)||await self.navigator.setAppBadge?.((await self.registration.getNotifications()).length)}async function d(e){let t=()=>self.registration.getNotifications({tag:e.tag}),[r]=await t();if(await l(self.registration,r?r.data.alert:e,{news:!1,silent:!0}),!r&&(await n()).some(f))for(let e of await t())e.close()}function f(e){return e.visibilityState===`visible`}var p=[[/Edg(A|iOS)?\//,`Edge`],[/Firefox\/|FxiOS\//,`Firefox`],[/SamsungBrowser\//,`Samsung Internet`],[/OPR\//,`Opera`],[/Chrome\/|CriOS\//,`Chrome`],[/AppleWebKit\//,`Safari`]],m=[[/iPhone/,`iPhone`],[/iPad/,`iPad`],[/Android/,`Android`],[/Windows/,`Windows`],[/CrOS/,`ChromeOS`],[/Macintosh/,`Mac`],[/Linux/,`Linux`]];function h(e){let{p256dh:t=``,auth:n=``}=e.toJSON().keys??{},r=[p,m].flatMap(e=>e.find(([e])=>e.test(navigator.userAgent))?.[1]??[]).join(` on `);return{endpoint:e.endpoint,keys:{p256dh:t,auth:n},name:r||`A browser`}}async function g(){let e=await fetch(`/api/v1/alerts`);if(!e.ok)return;let{push_key:t,devices:n}=await e.json();if(!n.some(({current:e})=>e))return;let r={userVisibleOnly:!0,applicationServerKey:t};await fetch(`/api/v1/alerts/devices`,{method:`POST`,headers:{"Content-Type":`application/json`,"X-Pagehand-Console":`1`},body:JSON.stringify(h(await self.registration.pushManager.subscribe(r)))})}self.addEventListener(`install`,e=>{o(e),self.skipWaiting()}),self.addEventListener(`fetch`,function(e){let{request:n}=e;n.destination===`document`&&n.method===`GET`&&t(n.url)&&e.respondWith(fetch(n).then(e=>a.includes(e.status)?s():e,s))}),self.addEventListener(`push`,e=>{e.data&&e.waitUntil(u(e.data.json()))}),self.addEventListener(`pushsubscriptionchange`,e=>e.waitUntil(g())),self.addEventListener(`notificationclick`,e=>{e.notification.close(),e.waitUntil(i(e.notification.data.alert.path))})})();